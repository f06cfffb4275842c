package landing

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git/worktrees"
)

// check looks at the way first, so that nobody waits for a check to hear of that.
func (l *lander) check(ctx context.Context, base, commit string, changes pathChanges) error {
	if _, err := l.clearWay(ctx, base, changes); err != nil {
		return err
	}
	defer RemoveScratch(filepath.Join(l.Scratch, "check"))
	dir, err := l.scratchCheckout(ctx, commit)
	if err != nil {
		return err
	}
	failed := l.Check(ctx, dir, git.Unredirected(l.Env))
	if failed == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	failed.Files = slices.Sorted(maps.Keys(changes))
	return failed
}

// scratchCheckout is a worktree of which the repository has no note, so that a crash leaves nothing there.
func (l *lander) scratchCheckout(ctx context.Context, commit string) (dir string, _ error) {
	gitDir := filepath.Join(l.Scratch, "check", "git")
	dir = filepath.Join(l.Scratch, "check", "files", filepath.Base(l.Worktree.Repository))
	write := func(folder, name, line string) error {
		return cmp.Or(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, name), []byte(line+"\n"), 0o600))
	}
	err := errors.Join(write(gitDir, "HEAD", commit), write(gitDir, "commondir", l.place.CommonDir),
		write(gitDir, "gitdir", filepath.Join(dir, ".git")), write(dir, ".git", "gitdir: "+gitDir))
	if err != nil {
		return "", err
	}
	if isDir(filepath.Join(l.place.CommonDir, "reftable")) { // which keeps HEAD in a table, and not in that file
		_ = os.Mkdir(filepath.Join(gitDir, "reftable"), 0o700) // a failure shows next
		if _, err := l.repo.In(dir).Run(ctx, "update-ref", "--no-deref", "HEAD", commit); err != nil {
			return "", err
		}
	}
	if _, err := l.repo.In(dir).Run(ctx, "read-tree", "--reset", "-u", commit); err != nil {
		return "", err
	}
	_, err = worktrees.CopyIncluded(ctx, l.repo, l.place, dir) // what it leaves out is no part of the merge
	return dir, err
}

// RemoveScratch removes a folder, and also what a check has made read-only in it.
func RemoveScratch(folder string) {
	if os.RemoveAll(folder) == nil {
		return
	}
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(folder) // the next daemon tries again
}
