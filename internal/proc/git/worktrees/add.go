package worktrees

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// branchFolder holds the worktrees' branches.
const branchFolder = "acpmux"

// Add makes a worktree, or leaves nothing behind. If it has made this one before, it returns that.
// Git wants the worktrees of one repository added and removed one at a time.
func (f Folder) Add(ctx context.Context, plan Plan) (Site, error) {
	const idLength = 8
	name := refLike(plan.name) + "-" + plan.guest.ID[:min(len(plan.guest.ID), idLength)]
	n, err := f.begin(ctx, name)
	if err != nil {
		return Site{}, err
	}
	defer n.close()
	path := filepath.Join(resolved(string(f)), name)
	site := Site{Cwd: filepath.Join(path, plan.From.Prefix), BaseCommit: plan.baseCommit}
	switch {
	case n.Whole && n.CommonDir == plan.From.CommonDir && exists(site.Cwd):
		site.Worktree = new(n.Worktree)
		return site, n.admit(plan.guest.ID)
	case n.Whole:
		return Site{}, fmt.Errorf("%s is another worktree's place", path)
	case n.Path != "":
		if err := f.dismantle(ctx, plan.guest, n, n.Start); err != nil {
			return Site{}, err
		}
	}
	*n = note{
		Worktree:  messages.Worktree{Path: path, Base: plan.baseBranch, Repository: plan.From.Main},
		CommonDir: plan.From.CommonDir, GitDir: filepath.Join(plan.From.CommonDir, "worktrees", name), Start: plan.start, Maker: plan.guest.ID, lock: n.lock,
	}
	if exists(n.Path) || exists(n.GitDir) {
		return Site{}, cmp.Or(n.forget(), fmt.Errorf("there is a worktree named %s already", name))
	}
	if site.Warnings, err = f.build(ctx, plan, n); err != nil {
		if f.dismantle(context.WithoutCancel(ctx), plan.guest, n, n.Start) == nil {
			_ = n.forget() // what stays is swept at the next start
		}
		return Site{}, err
	}
	site.Worktree = new(n.Worktree)
	return site, nil
}

func (f Folder) build(ctx context.Context, plan Plan, n *note) (warnings []string, err error) {
	source := plan.guest.git(plan.From.Top)
	if n.Branch, err = f.freeBranch(ctx, source, n, refLike(plan.name)); err != nil {
		return nil, err
	}
	if plan.carries {
		if n.Carried, err = source.WithScratch(n.lock.Name()).Snapshot(ctx, plan.From); err != nil {
			return nil, err
		}
	}
	if err := n.save(); err != nil {
		return nil, err
	}
	// Only this step writes to what the repository shares. The long ones can be cut short.
	if _, err := source.Finishing().Holding(n.lock).Run(ctx, "worktree", "add", "--quiet", "--no-checkout", "--no-track", "-b", n.Branch, n.Path, n.Start); err != nil {
		return nil, err
	}
	if err := checkOut(ctx, source.In(n.Path), n, plan.From.Prefix); err != nil {
		return nil, err
	}
	if warnings, err = CopyIncluded(ctx, source, plan.From, n.Path); err != nil {
		return nil, err
	}
	if n.Base == "" {
		warnings = append(warnings, "the worktree begins at no local branch, so it has none to land on")
	}
	n.Whole, n.Chats = true, []string{plan.guest.ID}
	return warnings, cmp.Or(context.Cause(ctx), n.save())
}

// checkOut leaves carried work uncommitted, as it was. The chat's folder is made even if git has no file in it.
func checkOut(ctx context.Context, worktree git.Repo, n *note, prefix string) error {
	_, err := worktree.Run(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", cmp.Or(n.Carried, n.Start))
	if err == nil && n.Carried != "" {
		_, err = worktree.Run(ctx, "read-tree", "--reset", "--no-recurse-submodules", n.Start)
	}
	if err != nil {
		return err
	}
	top, err := os.OpenRoot(n.Path)
	if err != nil {
		return err
	}
	defer top.Close()
	return top.MkdirAll(filepath.Clean(prefix), 0o777)
}

// refLike mends what a chat's name may have and a ref's may not.
func refLike(name string) string {
	name = strings.ReplaceAll(name, "..", "-")
	if stem, locks := strings.CutSuffix(name, ".lock"); locks {
		return stem + "-lock"
	}
	if stem, dangles := strings.CutSuffix(name, "."); dangles {
		return stem + "-"
	}
	return name
}

// freeBranch numbers a name that is taken. Case counts for nothing, as on macOS.
func (f Folder) freeBranch(ctx context.Context, repo git.Repo, n *note, name string) (string, error) {
	listed, err := repo.Line(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", heads)
	if err != nil {
		return "", err
	}
	taken := strings.Split(strings.ToLower(listed), "\n")
	stem := branchFolder + "/" + name
	if slices.Contains(taken, branchFolder) { // a branch cannot be a folder of branches too
		stem = branchFolder + "-" + name
	}
	for _, sibling := range f.siblings(n) {
		taken = append(taken, strings.ToLower(sibling.Branch))
	}
	for branch, number := stem, 2; ; branch, number = fmt.Sprintf("%s-%d", stem, number), number+1 {
		if !slices.ContainsFunc(taken, func(other string) bool { return strings.HasPrefix(other+"/", strings.ToLower(branch)+"/") }) {
			return branch, nil
		}
	}
}
