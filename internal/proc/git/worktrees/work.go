package worktrees

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
)

// work is all that a worktree holds, as git objects. What it lacks is empty.
type work struct {
	head, branchTip string
	// files and staged are trees.
	files, staged string
	// loose are the commits that only the worktree's own state points to.
	loose []string
	// ignored are the files that none of these has, and that are nowhere else.
	ignored []string
}

func (w work) isAsCarried(n *note) bool {
	return w.head == n.Start && w.branchTip == n.Start && w.files == n.Carried && len(w.loose) == 0
}

// gather fails if the worktree holds anything that no ref can. Its folder may be gone.
func (n *note) gather(ctx context.Context, guest Guest, found survey) (w work, err error) {
	if exists(filepath.Join(n.GitDir, "locked")) {
		return work{}, errors.New("it is locked by git worktree lock")
	}
	if err := checkModules(ctx, n.shared(guest), filepath.Join(n.GitDir, "modules")); err != nil {
		return work{}, err
	}
	own := n.shared(guest).WithEnv("GIT_DIR=" + n.GitDir)
	if exists(n.Path) {
		own = own.In(n.Path)
		if w.files, w.ignored, err = n.snapshot(ctx, durable(guest.git(n.Path)).WithScratch(n.lock.Name()), found); err != nil {
			return work{}, err
		}
	} else if n.whereabouts() != "" {
		return work{}, errors.New("it has been moved")
	}
	if w.branchTip, err = commitOf(ctx, n.shared(guest), heads+n.Branch); err != nil || len(found) == 0 && !n.isRegistered() {
		w.head = w.branchTip
		return w, err
	}
	if w.staged, err = own.WithScratch(n.lock.Name()).Staged(ctx, n.GitDir); err != nil {
		return work{}, err
	}
	private, err := own.Run(ctx, "for-each-ref", "--format=%(objectname)", "refs/worktree/")
	if err != nil {
		return work{}, err
	}
	w.loose = append(looseCommits(n.GitDir), strings.Fields(private)...)
	w.head, err = commitOf(ctx, own, "HEAD")
	return w, err
}

// whereabouts is where git has the worktree, which git worktree move may have changed. It is "" if nothing is there.
func (n *note) whereabouts() string {
	link, _ := os.ReadFile(filepath.Join(n.GitDir, "gitdir"))
	path := strings.TrimSuffix(string(link), "\n")
	if !filepath.IsAbs(path) {
		path = filepath.Join(n.GitDir, path)
	}
	if len(link) == 0 || !exists(path) {
		return ""
	}
	return filepath.Dir(path)
}

var leftDetached = lazy.Regexp(`\tcheckout: moving from ([0-9a-f]{40,64}) to `)

// looseCommits reads what a merge or a rebase that is under way has put aside, and what was left on a detached HEAD.
func looseCommits(gitDir string) (commits []string) {
	for _, file := range []string{
		"MERGE_HEAD", "MERGE_AUTOSTASH", "rebase-merge/orig-head", "rebase-merge/autostash", "rebase-apply/orig-head", "rebase-apply/autostash",
	} {
		ids, _ := os.ReadFile(filepath.Join(gitDir, file))
		commits = append(commits, strings.Fields(string(ids))...)
	}
	moves, _ := os.ReadFile(filepath.Join(gitDir, "logs", "HEAD"))
	for _, move := range leftDetached().FindAllSubmatch(moves, -1) {
		commits = append(commits, string(move[1]))
	}
	slices.Sort(commits)
	return slices.Compact(commits)
}

func (n *note) snapshot(ctx context.Context, repo git.Repo, found survey) (tree string, ignored []string, err error) {
	place, err := repo.Locate(ctx)
	if errors.Is(err, git.ErrNoRepository) || err == nil && (place.Top != n.Path || place.GitDir != n.GitDir) {
		return "", nil, fmt.Errorf("it is no longer a worktree of %s", n.Repository)
	} else if err != nil {
		return "", nil, err
	}
	nested, err := nestedFiles(ctx, repo, n.Path, found)
	if err != nil {
		return "", nil, err
	}
	if tree, err = repo.Thorough().Snapshot(ctx, place); err != nil {
		return "", nil, err
	}
	saved, err := repo.List(ctx, "ls-tree", "-r", "-z", "--name-only", tree)
	return tree, found.onlyHere(append(saved, nested...), n.Repository), err
}
