package worktrees

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/acpmux-actors/acpmux-actors/internal/base/atomicfile"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// notesFolder has a folder for each worktree, with its note and, while it is being removed, its files.
	notesFolder = ".notes"
	noteFile    = "note.json"
	trashFolder = "trash"
)

// note is what is known of a worktree.
type note struct {
	messages.Worktree
	CommonDir string `json:"commonDir"`
	// GitDir is its own part of CommonDir.
	GitDir string `json:"gitDir"`
	// Start is the commit that it began at, and Carried the tree of the uncommitted work that it began with.
	Start   string `json:"start"`
	Carried string `json:"carried,omitzero"`
	// Whole is set once it has all its files. Until then no agent has worked in it.
	Whole bool `json:"whole"`
	// Maker is the id of the chat that it was made for, and Chats are those of the chats that work in it.
	Maker string   `json:"maker"`
	Chats []string `json:"chats"`

	// lock is the note's folder. Locking it keeps out a job that has outlived its actor.
	lock *os.File
}

func (f Folder) notePath(name string) string { return filepath.Join(string(f), notesFolder, name) }

// open locks and reads a worktree's note, and undoes a removal that a crash cut short.
func (f Folder) open(ctx context.Context, name string) (*note, error) {
	n, err := f.lock(ctx, name)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(n.read(f.notePath(name)), n.restore()); err != nil {
		n.close()
		return nil, err
	}
	return n, nil
}

// begin is like open, but gives an empty note where there is none.
func (f Folder) begin(ctx context.Context, name string) (*note, error) {
	if err := os.Mkdir(string(f), 0o700); err != nil && !errors.Is(err, fs.ErrExist) { // no parent: the home may have been deleted
		return nil, err
	}
	for {
		if err := os.MkdirAll(f.notePath(name), 0o700); err != nil {
			return nil, err
		}
		n, err := f.lock(ctx, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		if err := n.read(f.notePath(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			n.close()
			return nil, err
		}
		return n, nil
	}
}

// lock fails with [fs.ErrNotExist] also if the holder before has removed the note.
func (f Folder) lock(ctx context.Context, name string) (*note, error) {
	lock, err := os.Open(f.notePath(name))
	if err != nil {
		return nil, err
	}
	for errors.Is(syscall.Flock(int(lock.Fd()), syscall.LOCK_EX), syscall.EINTR) { // where folders cannot be locked, the turns of jobs must do
		continue
	}
	held, _ := lock.Stat()
	if now, _ := os.Stat(lock.Name()); ctx.Err() != nil || !os.SameFile(held, now) {
		_ = lock.Close()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, fmt.Errorf("the worktree %s was removed: %w", name, fs.ErrNotExist)
	}
	return &note{lock: lock}, nil
}

func (n *note) read(dir string) error {
	path := filepath.Join(dir, noteFile)
	data, err := os.ReadFile(path)
	if err == nil && (jsonx.Unmarshal(data, n) != nil || filepath.Base(n.Path) != filepath.Base(dir)) {
		return fmt.Errorf("%s is damaged", path)
	}
	return err
}

func (n *note) save() error {
	data, err := jsonx.Marshal(n)
	if err == nil {
		err = atomicfile.Replace(filepath.Join(n.lock.Name(), noteFile), atomicfile.Durable, data)
	}
	if err != nil {
		return err
	}
	return n.lock.Sync()
}

// close unlocks first, since a child of git may have kept the descriptor.
func (n *note) close() {
	_ = syscall.Flock(int(n.lock.Fd()), syscall.LOCK_UN)
	_ = n.lock.Close()
}

// forget removes the note, and the files that were put beside it.
func (n *note) forget() error {
	if err := removeAll(n.trash()); err != nil {
		return err
	}
	return os.RemoveAll(n.lock.Name())
}

// names lists the worktrees that have a note.
func (f Folder) names() (names []string) {
	entries, _ := os.ReadDir(f.notePath(""))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// siblings reads, without a lock, the notes of the other worktrees of a note's repository.
func (f Folder) siblings(of *note) (notes []note) {
	for _, name := range f.names() {
		var n note
		if n.read(f.notePath(name)) == nil && n.CommonDir == of.CommonDir && n.Path != of.Path {
			notes = append(notes, n)
		}
	}
	return notes
}

// removeAll also removes read-only folders, such as those of a Go module cache.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // a failure shows next
		}
		return nil
	})
	return os.RemoveAll(dir)
}
