package worktrees

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ErrUnknownBase is that of a base that names no commit.
var ErrUnknownBase = errors.New("the repository has no such branch, tag or commit")

// Order asks for a worktree of the repository that Cwd lies in.
type Order struct {
	// Name is the chat's.
	Name, Cwd string
	// Base is where it begins. Empty is what is checked out at Cwd.
	Base string
	// Parent is set for a fork. With no Base, that begins with all the work in Cwd, and lands where its parent does.
	Parent *Site
}

// Plan is an order that has been checked.
type Plan struct {
	From git.Place

	guest Guest
	name  string
	// start is the commit to check out, and baseCommit the one from which on all counts as the chat's work.
	start, baseCommit string
	baseBranch        string
	carries           bool
}

// Check changes nothing. It fails with [ErrUnknownBase], or as [git.Repo.Locate] and [git.Repo.Head] do.
func (o Order) Check(ctx context.Context, guest Guest) (plan Plan, err error) {
	repo := guest.git(o.Cwd)
	plan = Plan{guest: guest, name: o.Name, carries: o.Parent != nil && o.Base == ""}
	if plan.From, err = repo.Locate(ctx); err != nil {
		return Plan{}, err
	}
	if repo.IsIgnored(ctx, plan.From) {
		return Plan{}, fmt.Errorf("the repository %s ignores the folder %s, so nothing that is done there could land", plan.From.Top, plan.From.Prefix)
	}
	if plan.start, plan.baseBranch, err = resolveBase(ctx, repo, o.Base); err != nil {
		return Plan{}, err
	}
	plan.baseCommit = plan.start
	if plan.carries && isAt(o.Parent.Worktree, plan.From) {
		plan.baseBranch, plan.baseCommit = o.Parent.Worktree.Base, cmp.Or(o.Parent.BaseCommit, plan.start)
	}
	return plan, nil
}

func isAt(worktree *messages.Worktree, place git.Place) bool {
	return worktree != nil && worktree.Path == place.Top
}

// resolveBase prefers a branch to a tag of the same name.
func resolveBase(ctx context.Context, repo git.Repo, base string) (commit, branch string, err error) {
	meanings := []string{heads + base, base}
	if base == "" {
		meanings = []string{"HEAD"}
	}
	for _, name := range meanings {
		if commit, _ = commitOf(ctx, repo, name); commit == "" { // git dies of some names, and any other failure shows next
			continue
		}
		ref, err := repo.Line(ctx, "rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", name)
		if branch, local := strings.CutPrefix(ref, heads); local {
			return commit, branch, err
		}
		return commit, "", err
	}
	if _, err := repo.Head(ctx); err != nil {
		return "", "", err
	}
	return "", "", fmt.Errorf("the base %q: %w", base, ErrUnknownBase)
}

// commitOf is empty if the name is that of no commit.
func commitOf(ctx context.Context, repo git.Repo, name string) (string, error) {
	commit, err := repo.Line(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	if git.Exited(err, 1) || strings.HasPrefix(commit, "^") {
		return "", nil
	}
	return commit, err
}
