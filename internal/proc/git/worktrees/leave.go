package worktrees

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	// Kept is why it stays, and At where. It is nil if the worktree is gone.
	Kept error
	At   string
}

// ErrShared keeps a worktree.
var ErrShared = errors.New("another chat works in it")

// Leave removes the worktree if the guest was the last in it, and all of it has landed or can be saved. It is safe to repeat.
func (f Folder) Leave(ctx context.Context, guest Guest, worktree messages.Worktree, how Parting) (fate Fate) {
	n, err := f.open(ctx, filepath.Base(worktree.Path))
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
	switch {
	case len(n.Chats) > 0:
		fate.Kept = ErrShared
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
		if exists(n.Path) {
			return "", fmt.Errorf("its repository is no longer at %s", n.Repository)
		}
		return "", nil
	}
	w, err := n.gather(ctx, guest)
	if err != nil {
		return "", err
	}
	if !unborn || !w.isAsCarried(n) {
		if savedRef, err = f.save(ctx, n.shared(guest), n, w); err != nil {
			return "", err
		}
	}
	spare := w.branchTip
	if savedRef != "" {
		spare = ""
	}
	return savedRef, f.dismantle(ctx, guest, n, spare)
}

// dismantle takes the worktree away in one step, and then out of the repository. Its branch goes too if that is at the
// commit spare, and of use to nobody. Unlike git worktree prune, it touches no other worktree.
func (f Folder) dismantle(ctx context.Context, guest Guest, n *note, spare string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	trash := filepath.Join(n.lock.Name(), trashFolder)
	if err := removeAll(trash); err != nil {
		return err
	}
	if err := os.Rename(n.Path, trash); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_ = os.Remove(filepath.Join(n.GitDir, "gitdir")) // from here on git passes over the rest, and prunes it by itself
	_ = removeAll(n.GitDir)
	repo := n.shared(guest).Finishing()
	if spare != "" && n.Branch != "" && !slices.ContainsFunc(f.siblings(n), func(other note) bool { return other.Base == n.Branch }) {
		if elsewhere, err := n.branchIsElsewhere(ctx, repo); err == nil && !elsewhere {
			_, _ = repo.Run(ctx, "update-ref", "-d", heads+n.Branch, spare) // a branch that stays does no harm
		}
	}
	return removeAll(trash)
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
