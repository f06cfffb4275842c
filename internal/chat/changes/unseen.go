package changes

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxNested bounds the submodules that one look enters.
const maxNested = 50

// unseen names the folders whose changes a snapshot does not have, as far as git can tell.
func (l look) unseen(ctx context.Context, span messages.Span) (folders []string) {
	if l.repo.IsIgnored(ctx, l.place) {
		folders = append(folders, toWire(strings.TrimSuffix(l.place.Prefix, "/")))
	}
	entries, _ := l.repo.List(ctx, "ls-tree", "-r", "-d", "-z", span.To)
	entered := 0
	for _, entry := range entries {
		about, path, _ := strings.Cut(entry, "\t")
		if !strings.HasPrefix(about, "160000") || entered == maxNested {
			continue
		}
		submodule := filepath.Join(l.place.Top, path)
		if _, err := os.Lstat(filepath.Join(submodule, ".git")); err != nil { // it is not checked out
			continue
		}
		entered++
		if l.isDirty(ctx, submodule) {
			folders = append(folders, toWire(path))
		}
	}
	return folders
}

func (l look) isDirty(ctx context.Context, submodule string) bool {
	repo := git.At(submodule, l.chat.Env)
	place, err := repo.Locate(ctx)
	if err == nil {
		repo, err = repo.Looking(ctx, place, l.chat.Aside)
	}
	if err != nil {
		return false
	}
	changed, _ := repo.Run(ctx, "status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty")
	return changed != ""
}
