package worktrees

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
)

// BranchAt names what a folder has checked out: a branch, or else the beginning of a commit. It is "" outside a repository.
// It starts git only for a repository that keeps its refs in a reftable.
func BranchAt(ctx context.Context, dir string, env []string) string {
	const short = 7
	checkout := CheckoutOf(dir)
	if checkout == "" || !exists(dir) {
		return ""
	}
	gitDir := filepath.Join(checkout, ".git")
	if linked, is := strings.CutPrefix(lineIn(gitDir), "gitdir: "); is {
		gitDir = linked
		if !filepath.IsAbs(linked) {
			gitDir = filepath.Join(checkout, linked)
		}
	}
	head := lineIn(filepath.Join(gitDir, "HEAD"))
	branch, named := strings.CutPrefix(head, "ref: "+heads)
	switch {
	case !named:
		return head[:min(len(head), short)]
	case branch == ".invalid":
		branch, _ = git.At(checkout, env).Line(ctx, "branch", "--show-current") // a name that is not known is left out
	}
	return branch
}

// lineIn is "" for anything but a small file.
func lineIn(path string) string {
	const longest = 8 << 10
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > longest {
		return ""
	}
	data, _ := os.ReadFile(path)
	return strings.TrimSpace(string(data))
}
