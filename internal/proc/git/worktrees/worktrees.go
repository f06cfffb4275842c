// Package worktrees makes the chats' git worktrees, knows which chats work in each, and removes one when that loses nothing.
//
// Each has a note, which is written before git is run and removed last. So whatever a crash cuts short can be
// found and done again. Its calls wait for git and the disk, so no actor makes them.
package worktrees

import (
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

const heads = "refs/heads/"

// Folder holds all the worktrees of a home.
type Folder string

// Guest is a chat, with the environment that git is run in for it.
type Guest struct {
	ID  string
	Env []string
}

// git runs no hook, since nobody is there to see it hang or fail.
func (g Guest) git(dir string) git.Repo {
	return git.At(dir, g.Env).WithoutHooks().WithConfig("core.ignoreStat=false")
}

// Site is where a chat works.
type Site struct {
	Cwd string
	// Worktree is set if Cwd lies in one of ours.
	Worktree   *messages.Worktree
	BaseCommit string
	Warnings   []string
}

// CheckoutOf is the nearest folder at or above dir that has a .git, or "". It starts no git.
func CheckoutOf(dir string) string {
	for dir = resolved(dir); !exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// Enter describes a folder that exists. If that lies in a worktree, the guest keeps it alive until [Folder.Leave].
// A chat that moves goes on from the commit that it began at, if that has led to what is checked out there.
func (f Folder) Enter(ctx context.Context, guest Guest, cwd, began string) (Site, error) {
	site := Site{Cwd: cwd}
	if below, inside := strings.CutPrefix(resolved(cwd), resolved(string(f))+"/"); inside {
		name, _, _ := strings.Cut(below, "/")
		n, err := f.open(ctx, name)
		if err == nil {
			defer n.close()
			site.Worktree, began, err = new(n.Worktree), n.Start, n.admit(guest.ID)
		}
		if err != nil && (!errors.Is(err, fs.ErrNotExist) || !exists(cwd)) {
			return Site{}, err
		}
	}
	site.BaseCommit = beginning(ctx, guest.git(cwd), began)
	return site, nil
}

// beginning is the empty tree before the first commit, and "" if git cannot tell: a chat does not need git.
func beginning(ctx context.Context, repo git.Repo, earlier string) string {
	if earlier != "" {
		if _, err := repo.Offline().Run(ctx, "merge-base", "--is-ancestor", "--end-of-options", earlier, "HEAD"); err == nil {
			return earlier
		}
	}
	commit, err := repo.Head(ctx)
	if errors.Is(err, git.ErrNoCommit) {
		commit, _ = repo.Line(ctx, "hash-object", "-t", "tree", "--stdin")
	}
	return commit
}

func (n *note) admit(chatID string) error {
	if !slices.Contains(n.Chats, chatID) {
		n.Chats = append(n.Chats, chatID)
	}
	return n.save()
}

// Paths lists the worktrees that lie in the folder.
func (f Folder) Paths() (paths []string) {
	dir := resolved(string(f))
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() != notesFolder && entry.Name() != ignoredFolder {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// exists is true in doubt.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
