package landing

import (
	"context"
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (l *lander) merge(ctx context.Context, base string) (tree string, _ error) {
	merged, err := l.repo.Merge(ctx, base, l.work.commit)
	switch {
	case err != nil:
		return "", err
	case !merged.Clean:
		return "", obstacle(messages.LandConflict, merged.Conflicts, "it conflicts with %s", l.Worktree.Base)
	case l.beganAtDropped(ctx, base):
		err = l.refuseRevival(ctx, base, merged.Tree)
	}
	return merged.Tree, err
}

// beganAtDropped reports whether the chat began at a commit that the base once had, and has lost to an amend, a reset or a rebase.
// In doubt it is false.
func (l *lander) beganAtDropped(ctx context.Context, base string) bool {
	if kept, err := l.isAncestor(ctx, l.BaseCommit, base); kept || err != nil {
		return false
	}
	fork, _ := l.repo.Line(ctx, "merge-base", "--fork-point", "refs/heads/"+l.Worktree.Base, l.work.commit)
	had, _ := l.isAncestor(ctx, l.BaseCommit, fork)
	return had
}

// refuseRevival compares a merge with the one that takes only the chat's own changes.
func (l *lander) refuseRevival(ctx context.Context, base, tree string) error {
	graft, err := l.repo.Line(ctx, "commit-tree", "--no-gpg-sign", "-m", "graft", base+"^{tree}", "-p", base, "-p", l.BaseCommit)
	if err != nil {
		return err
	}
	own, err := l.repo.Merge(ctx, graft, l.work.commit)
	if err != nil || own.Clean && own.Tree == tree {
		return err
	}
	revived, err := l.changesBetween(ctx, own.Tree, tree)
	if err != nil {
		return err
	}
	files := slices.AppendSeq(own.Conflicts, maps.Keys(revived))
	slices.Sort(files)
	return obstacle(messages.LandConflict, slices.Compact(files),
		"%[1]s has been rewritten since the chat began; run git rebase --autostash --onto %[1]s %.10[2]s in its worktree first, or what was dropped comes back",
		l.Worktree.Base, l.BaseCommit)
}
