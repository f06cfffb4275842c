package landing

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// chatWork is a worktree as a land found it.
type chatWork struct {
	// head is what is checked out, and tip where the chat's branch is, unless that is gone.
	head, tip string
	// operation is what it was in the middle of.
	operation string
	// commit has all that is in the folder, and no ref names it if that is more than head has.
	commit string
}

// gather commits what is left, and so concludes a merge whose conflicts are resolved.
func (l *lander) gather(ctx context.Context, base string) (err error) {
	w := &l.work
	w.operation = underWay(l.place.GitDir)
	if w.head, err = l.repo.Head(ctx); err != nil {
		return err
	}
	if err := l.findBranch(ctx); err != nil {
		return err
	}
	unmerged, err := l.repo.List(ctx, "diff-files", "-z", "--name-only", "--diff-filter=U", "--ignore-submodules=dirty")
	if err != nil {
		return err
	}
	if w.operation != "" && w.operation != "merge" {
		return obstacle(messages.LandConflict, unmerged, "its worktree is in the middle of a %s", w.operation)
	}
	tree, err := l.repo.Snapshot(ctx, l.place)
	if err != nil {
		return err
	}
	left, err := l.changesBetween(ctx, w.head, tree)
	if err != nil {
		return err
	}
	l.ensureAuthor(ctx)
	l.signs = !l.Squash && l.asksToSign(ctx) // a squash replaces the commit that is made here
	w.commit = w.head
	if merging := strings.Fields(readLine(filepath.Join(l.place.GitDir, "MERGE_HEAD"))); len(merging) > 0 {
		w.commit, err = l.commit(ctx, tree, fmt.Sprintf("Conclude a merge into %s\n", l.Worktree.Branch), append([]string{w.head}, merging...)...)
	} else if len(left) > 0 {
		w.commit, err = l.commit(ctx, tree, l.leftoversMessage(left), w.head)
	}
	if err != nil {
		return err
	}
	return l.refuseUnresolved(ctx, base, unmerged, left)
}

// refuseOvertaken fails if the worktree has gone on so far since it was gathered that it cannot follow to the landed commit.
// Its next land would then bring the same changes again, and miss those that it has taken back.
func (l *lander) refuseOvertaken(ctx context.Context, landed string) error {
	w := l.work
	overtaken := obstacle(messages.LandBusy, nil, "its worktree has changed during the land: land it again")
	head, err := l.repo.Head(ctx)
	switch {
	case err != nil:
		return err
	case underWay(l.place.GitDir) != w.operation, head != w.head && (l.Squash || w.commit != w.head):
		return overtaken
	case !l.Squash || l.Check == nil:
		return nil
	}
	tree, err := l.repo.Snapshot(ctx, l.place)
	if err != nil {
		return err
	}
	since, err := l.changesBetween(ctx, w.commit, tree)
	incoming, unread := l.changesBetween(ctx, w.commit, landed)
	if slices.ContainsFunc(slices.Collect(maps.Keys(since)), incoming.touch) {
		return overtaken
	}
	return cmp.Or(err, unread)
}

// findBranch lets an agent have gone on to another branch, if that has all of the chat's own.
func (l *lander) findBranch(ctx context.Context) (err error) {
	w, branch := &l.work, l.Worktree.Branch
	if w.tip, err = l.tipOf(ctx, branch); err != nil {
		return err
	}
	checkouts, err := l.checkouts(ctx)
	if err != nil {
		return err
	}
	for _, c := range checkouts {
		switch own := c.path == l.place.Top; {
		case own && c.branch == l.Worktree.Base:
			return obstacle(messages.LandOffBranch, nil, "its worktree has left the branch %s for %s itself", branch, c.branch)
		case !own && c.branch == branch:
			return obstacle(messages.LandImpossible, nil, "its branch %s is checked out in %s", branch, c.path)
		}
	}
	if w.tip == "" || w.tip == w.head || w.operation != "" {
		return nil
	}
	whole, err := l.isAncestor(ctx, w.tip, w.head)
	if err == nil && !whole {
		err = obstacle(messages.LandOffBranch, nil, "its worktree has left the branch %s, and lacks commits of it", branch)
	}
	return err
}

// refuseUnresolved finds the conflicts that nobody has touched, and the markers in files that a merge had to combine.
// Markers in any other file are taken to be meant.
func (l *lander) refuseUnresolved(ctx context.Context, base string, unmerged []string, left pathChanges) error {
	combined, err := l.repo.List(ctx, "log", "-z", "--merges", "-c", "--name-only", "--format=", "--no-show-signature", "--no-renames", base+".."+l.work.commit, "--")
	suspects := slices.Concat(unmerged, slices.DeleteFunc(combined, func(path string) bool { return path == "" }))
	if err != nil || len(suspects) == 0 {
		return err
	}
	marked, err := l.withMarkers(ctx, l.work.commit)
	before, unread := l.withMarkers(ctx, base)
	if err = cmp.Or(err, unread); err != nil {
		return err
	}
	unresolved := map[string]bool{}
	for i, path := range suspects {
		if marked[path] && !before[path] || i < len(unmerged) && (left[path] == "" || left[path] == "A") {
			unresolved[path] = true
		}
	}
	if len(unresolved) == 0 {
		return nil
	}
	return obstacle(messages.LandConflict, slices.Sorted(maps.Keys(unresolved)), "its worktree has conflicts that are not resolved")
}

func (l *lander) withMarkers(ctx context.Context, commit string) (map[string]bool, error) {
	found, err := l.repo.List(ctx, "grep", "-z", "-l", "-I", "-E", "--no-color", "--all-match", "-e", "^<{7} ", "-e", "^>{7} ", commit, "--")
	marked := map[string]bool{}
	for _, entry := range found {
		marked[strings.TrimPrefix(entry, commit+":")] = true
	}
	if git.Exited(err, 1) {
		err = nil
	}
	return marked, err
}

// underWay names the operation that a checkout is in the middle of, if any.
func underWay(gitDir string) string {
	for _, sign := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"MERGE_HEAD", "merge"},
	} {
		if _, err := os.Lstat(filepath.Join(gitDir, sign[0])); err == nil {
			return sign[1]
		}
	}
	return ""
}
