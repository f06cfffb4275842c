package worktrees

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
)

// checkSavable looks for work that a snapshot would miss. Other ignored files count as no work.
func checkSavable(ctx context.Context, repo git.Repo, place git.Place) error {
	return cmp.Or(checkNested(ctx, repo, place.Top), checkIndex(ctx, repo, place.Top), checkIncluded(ctx, repo, place))
}

// checkNested passes a submodule or a clone only if it can be fetched again, since its objects go with the worktree.
func checkNested(ctx context.Context, repo git.Repo, top string) error {
	return filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || ctx.Err() != nil || entry.Name() != ".git" || filepath.Dir(path) == top {
			return cmp.Or(err, context.Cause(ctx))
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && info.Size() == 0 { // a mark that some caches leave
			return nil
		}
		for _, look := range [][]string{
			{"status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"},
			{"rev-list", "--max-count=1", "--all", "--not", "--remotes"},
		} {
			if found, err := repo.In(filepath.Dir(path)).Run(ctx, look...); err != nil || found != "" {
				return fmt.Errorf("%q in it is a repository with work of its own", strings.TrimPrefix(filepath.Dir(path), top+"/"))
			}
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// checkIndex looks where git does not: at a file that it is told to overlook, and in the folder of a submodule that is not checked out.
func checkIndex(ctx context.Context, repo git.Repo, top string) error {
	tracked, err := repo.List(ctx, "ls-files", "-z", "-v", "--stage")
	for _, entry := range tracked {
		about, name, _ := strings.Cut(entry, "\t")
		path := filepath.Join(top, name)
		overlooked := about[0] != 'H' && about[0] != 'M' && exists(path)
		if strings.HasPrefix(about[1:], " 160000") {
			files, _ := os.ReadDir(path)
			overlooked = len(files) > 0 && !exists(filepath.Join(path, ".git"))
		}
		if overlooked {
			return fmt.Errorf("git overlooks changes of %q in it", name)
		}
	}
	return err
}

// checkIncluded looks for a file such as .env that was copied in and then changed. It may hold secrets, so no ref takes it.
// Whole folders are passed over, since those are what builds fill.
func checkIncluded(ctx context.Context, repo git.Repo, place git.Place) error {
	born, err := os.Lstat(filepath.Join(place.Top, ".git"))
	if err != nil {
		return err
	}
	files, _ := included(ctx, repo, place, "--directory") // a list that cannot be read has copied nothing
	for _, name := range files {
		copied, err := os.Lstat(filepath.Join(place.Top, name))
		original, missing := os.Lstat(filepath.Join(place.Main, name))
		if err == nil && copied.Mode().IsRegular() && !copied.ModTime().Before(born.ModTime()) && (missing != nil || !copied.ModTime().Equal(original.ModTime())) {
			return fmt.Errorf("the ignored file %q in it has been changed", name)
		}
	}
	return nil
}
