package worktrees

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
)

var errWrittenTo = errors.New("something still writes in it")

// survey is all that lies in a folder but its folders, by path. Of a nested repository's .git it has only the name.
type survey map[string]stamp

type stamp struct {
	mode           fs.FileMode
	size, modified int64
}

func stampOf(info fs.FileInfo) stamp {
	if info.IsDir() {
		return stamp{mode: fs.ModeDir}
	}
	return stamp{info.Mode(), info.Size(), info.ModTime().UnixNano()}
}

// surveyOf is empty for a folder that is gone.
func surveyOf(ctx context.Context, top string) (survey, error) {
	found := survey{}
	if !exists(top) {
		return found, nil
	}
	return found, filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return errWrittenTo
		} else if err != nil || ctx.Err() != nil || info.IsDir() && info.Name() != ".git" {
			return cmp.Or(err, context.Cause(ctx))
		}
		found[strings.TrimPrefix(path, top+"/")] = stampOf(info)
		if info.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// stillHolds fails with errWrittenTo if a folder is not as it was surveyed.
func (s survey) stillHolds(ctx context.Context, top string) error {
	now, err := surveyOf(ctx, top)
	if err == nil && !maps.Equal(s, now) {
		return errWrittenTo
	}
	return err
}

// nestedFiles lists what the submodules and clones in a worktree have committed. It fails for one that cannot be
// fetched again, since its objects go with the worktree.
func nestedFiles(ctx context.Context, repo git.Repo, top string, found survey) (files []string, err error) {
	for path, mark := range found {
		dir := filepath.Dir(path)
		if filepath.Base(path) != ".git" || dir == "." || mark.mode.IsRegular() && mark.size == 0 { // some caches leave an empty one
			continue
		}
		nested := repo.In(filepath.Join(top, dir))
		changed, failed := nested.Run(ctx, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none")
		tracked, err := nested.List(ctx, "ls-files", "-z", "-v")
		if changed != "" || cmp.Or(failed, err) != nil || hasOwnCommits(ctx, nested) {
			return nil, fmt.Errorf("%q in it is a repository with work of its own", dir)
		}
		for _, entry := range tracked {
			if name, watched := strings.CutPrefix(entry, "H "); watched {
				files = append(files, filepath.Join(dir, name))
			}
		}
	}
	return files, nil
}

// checkModules looks where git keeps a worktree's submodules, which need not be checked out any longer.
// Their reflogs count, since git submodule update leaves commits that no branch has.
func checkModules(ctx context.Context, repo git.Repo, dir string) error {
	entries, _ := os.ReadDir(dir) // most have none
	for _, entry := range entries {
		below := filepath.Join(dir, entry.Name())
		if exists(filepath.Join(below, "objects")) && exists(filepath.Join(below, "HEAD")) {
			if hasOwnCommits(ctx, repo.WithEnv("GIT_DIR="+below, "GIT_WORK_TREE="+below), "--reflog") {
				return fmt.Errorf("the submodule %q in it has commits that no remote has", entry.Name())
			}
			below = filepath.Join(below, "modules")
		}
		if err := checkModules(ctx, repo, below); err != nil {
			return err
		}
	}
	return nil
}

// hasOwnCommits is true in doubt.
func hasOwnCommits(ctx context.Context, repo git.Repo, also ...string) bool {
	own, err := repo.Run(ctx, slices.Concat([]string{"rev-list", "--max-count=1", "--all"}, also, []string{"--not", "--remotes"})...)
	return own != "" || err != nil
}
