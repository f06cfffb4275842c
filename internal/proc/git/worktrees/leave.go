package worktrees

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Parting is how a chat leaves its worktree.
type Parting struct {
	// Keep, unless nil, is why the worktree must stay.
	Keep error
	// Unborn is set if the chat failed to begin, so that the work which it was given to begin with need not be saved.
	Unborn bool
}

// Fate is what became of a worktree.
type Fate struct {
	// SavedRef holds what had not landed, if there was any.
	SavedRef string
	// Ignored is the folder that its ignored files were moved to, if any were.
	Ignored string
	// Kept is why it stays, and At where. It is nil if the worktree is gone.
	Kept error
	At   string
}

// ErrShared keeps a worktree.
var ErrShared = errors.New("another chat works in it")

// Leave removes the worktree if the guest was the last in it, and all of it has landed or can be saved. It is safe to repeat.
func (f Folder) Leave(ctx context.Context, guest Guest, worktree messages.Worktree, how Parting) (fate Fate) {
	name := filepath.Base(worktree.Path)
	defer func() {
		if place := f.ignoredPath(name); exists(place) {
			fate.Ignored = place
		}
	}()
	n, err := f.open(ctx, name)
	if errors.Is(err, fs.ErrNotExist) && !exists(worktree.Path) { // an earlier try came this far
		if tip, _ := commitOf(ctx, guest.git(worktree.Repository), heads+worktree.Branch); tip != "" {
			fate.SavedRef = heads + worktree.Branch
		}
		return fate
	} else if err != nil {
		return Fate{Kept: err, At: worktree.Path}
	}
	defer n.close()
	n.Chats = slices.DeleteFunc(n.Chats, func(id string) bool { return id == guest.ID })
	switch here := filepath.Join(resolved(string(f)), name); {
	case len(n.Chats) > 0:
		fate.Kept = ErrShared
	case exists(here) && resolved(here) != resolved(n.Path):
		return Fate{Kept: errors.New("the home has been moved or copied"), At: here}
	case how.Keep != nil:
		fate.Kept = how.Keep
	case how.Unborn && n.Maker != guest.ID:
		fate.Kept = errors.New("it was made for another chat")
	default:
		fate.SavedRef, fate.Kept = f.retire(ctx, guest, n, how.Unborn)
	}
	if fate.Kept != nil {
		fate.At = cmp.Or(n.whereabouts(), n.Path)
		_ = n.save() // or it is kept for longer than need be
	} else {
		_ = n.forget() // what stays is swept at the next start
	}
	return fate
}

// shared runs git on what all worktrees share. What it writes is on disk before the files that it saves are deleted.
func (n *note) shared(guest Guest) git.Repo {
	return durable(guest.git(n.CommonDir)).WithEnv("GIT_DIR=" + n.CommonDir).Offline().Holding(n.lock)
}

func durable(repo git.Repo) git.Repo {
	return repo.WithConfig("core.fsync=loose-object,reference", "core.fsyncMethod=batch")
}

func (f Folder) retire(ctx context.Context, guest Guest, n *note, unborn bool) (savedRef string, err error) {
	if !exists(n.CommonDir) {
		return "", n.orphaned()
	}
	const tries = 3
	var w work
	for range tries {
		if w, savedRef, err = f.vacate(ctx, guest, n, unborn); !errors.Is(err, errWrittenTo) {
			break
		}
	}
	if err != nil {
		return savedRef, err
	}
	spare := w.branchTip
	if savedRef != "" {
		spare = ""
	}
	return savedRef, f.dismantle(context.WithoutCancel(ctx), guest, n, spare)
}

// vacate saves the work, and moves the folder to the trash if that is then still as it was saved.
func (f Folder) vacate(ctx context.Context, guest Guest, n *note, unborn bool) (w work, savedRef string, err error) {
	found, err := surveyOf(ctx, n.Path)
	if err != nil {
		return w, "", err
	}
	w, err = n.gather(ctx, guest, found)
	if err = cmp.Or(found.stillHolds(ctx, n.Path), err); err != nil {
		return w, "", err
	}
	if !unborn || !w.isAsCarried(n) {
		if savedRef, err = f.save(ctx, n.shared(guest), n, w); err != nil {
			return w, "", err
		}
	}
	if err := n.discard(); err != nil || len(found) == 0 {
		return w, savedRef, err
	}
	if err = found.stillHolds(ctx, n.trash()); err == nil {
		err = f.setAside(n, w.ignored)
	}
	if err != nil {
		err = errors.Join(err, os.Rename(n.trash(), n.Path))
	}
	return w, savedRef, err
}

func (n *note) trash() string { return filepath.Join(n.lock.Name(), trashFolder) }

// discard takes the folder away in one step, if it is there.
func (n *note) discard() error {
	if !exists(n.Path) {
		return nil
	}
	if err := removeAll(n.trash()); err != nil {
		return err
	}
	return os.Rename(n.Path, n.trash())
}

func (n *note) isRegistered() bool { return exists(filepath.Join(n.GitDir, "gitdir")) }

// restore takes a folder back out of the trash, unless git has let go of it.
func (n *note) restore() error {
	if !n.Whole || !exists(n.trash()) || !n.isRegistered() {
		return nil
	}
	return os.Rename(n.trash(), n.Path)
}

// dismantle takes the worktree out of the repository, and empties the trash. Its branch goes too if that is at the
// commit spare, and of use to nobody. Unlike git worktree prune, it touches no other worktree.
func (f Folder) dismantle(ctx context.Context, guest Guest, n *note, spare string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if !n.Whole { // or else it has been vacated, and what lies there now is not ours
		if err := n.discard(); err != nil {
			return err
		}
	}
	_ = os.Remove(filepath.Join(n.GitDir, "gitdir")) // from here on git passes over the rest, and prunes it by itself
	_ = removeAll(n.GitDir)
	repo := n.shared(guest).Finishing()
	if spare != "" && n.Branch != "" && !slices.ContainsFunc(f.siblings(n), func(other note) bool { return other.Base == n.Branch }) {
		if elsewhere, err := n.branchIsElsewhere(ctx, repo); err == nil && !elsewhere {
			_, _ = repo.Run(ctx, "update-ref", "-d", heads+n.Branch, spare) // a branch that stays does no harm
		}
	}
	return removeAll(n.trash())
}

// branchIsElsewhere reports whether another checkout has the branch, which must then not change under it.
func (n *note) branchIsElsewhere(ctx context.Context, repo git.Repo) (bool, error) {
	entries, err := repo.List(ctx, "worktree", "list", "--porcelain", "-z")
	var checkout string
	for _, entry := range entries {
		if path, begins := strings.CutPrefix(entry, "worktree "); begins {
			checkout = path
		} else if entry == "branch "+heads+n.Branch && checkout != n.Path {
			return true, err
		}
	}
	return false, err
}
