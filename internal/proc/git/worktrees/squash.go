package worktrees

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// SquashedSubject is that of a merge which has the files of its first parent, where the second has landed by a squash.
const SquashedSubject = "Keep the squashed commits for the worktrees that began from them"

// IsBase reports whether another worktree lands on this one's branch.
func IsBase(worktree messages.Worktree) bool {
	var n note
	f := Folder(filepath.Dir(worktree.Path))
	return n.read(f.notePath(filepath.Base(worktree.Path))) == nil &&
		slices.ContainsFunc(f.siblings(&n), func(other note) bool { return other.Base == n.Branch })
}

func (s *saver) keepsSquashed(ctx context.Context, commit string) bool {
	return s.line(ctx, "log", "-1", "--no-show-signature", "--format=%s", commit, "--") == SquashedSubject
}
