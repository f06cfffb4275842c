package landing

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// refuseSubmoduleWork fails for work that would stay behind in a submodule, of which a land takes only the name of a commit.
func (l *lander) refuseSubmoduleWork(ctx context.Context, changes pathChanges) error {
	entries, err := l.repo.List(ctx, "ls-tree", "-z", "-r", "-d", l.work.commit)
	if err != nil {
		return err
	}
	var left []string
	for _, entry := range entries {
		head, path, _ := strings.Cut(entry, "\t")
		commit, linked := strings.CutPrefix(head, "160000 commit ")
		if !linked {
			continue
		}
		dir := filepath.Join(l.place.Top, path)
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
			continue
		}
		// One that cannot be read has no work to show.
		work, _ := l.repo.In(dir).Run(ctx, "status", "--porcelain", "--untracked-files=no")
		if work == "" && changes[path] != "" {
			work, _ = l.repo.In(dir).Run(ctx, "rev-list", "--max-count=1", commit, "--not", "--remotes", "--tags")
		}
		if work != "" {
			left = append(left, path)
		}
	}
	if len(left) == 0 {
		return nil
	}
	return obstacle(messages.LandImpossible, left, "the work in these submodules must be committed and pushed there first")
}
