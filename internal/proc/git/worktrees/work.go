package worktrees

import (
	"cmp"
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
}

func (w work) isAsCarried(n *note) bool {
	return w.head == n.Start && w.branchTip == n.Start && w.files == n.Carried && len(w.loose) == 0
}

// gather fails if the worktree holds anything that no ref can. Its folder may be gone.
func (n *note) gather(ctx context.Context, guest Guest) (w work, err error) {
	if exists(filepath.Join(n.GitDir, "locked")) {
		return work{}, errors.New("it is locked by git worktree lock")
	}
	if exists(n.Path) {
		if w.files, err = n.snapshot(ctx, durable(guest.git(n.Path))); err != nil {
			return work{}, err
		}
	} else if moved := n.movedTo(); moved != "" {
		return work{}, fmt.Errorf("it has been moved to %s", moved)
	}
	if w.branchTip, err = commitOf(ctx, n.shared(guest), heads+n.Branch); err != nil || !exists(filepath.Join(n.GitDir, "HEAD")) {
		w.head = w.branchTip
		return w, err
	}
	own := n.shared(guest).WithEnv("GIT_DIR=" + n.GitDir)
	w.staged, _ = own.Line(ctx, "write-tree") // an index in conflict is no tree, and its sides are commits
	w.loose = looseCommits(n.GitDir)
	w.head, err = commitOf(ctx, own, "HEAD")
	return w, err
}

// movedTo is where git worktree move has put it.
func (n *note) movedTo() string {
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

func (n *note) snapshot(ctx context.Context, repo git.Repo) (tree string, err error) {
	place, err := repo.Locate(ctx)
	if errors.Is(err, git.ErrNoRepository) || err == nil && (place.Top != n.Path || place.GitDir != n.GitDir) {
		return "", fmt.Errorf("it is no longer a worktree of %s", n.Repository)
	} else if err != nil {
		return "", err
	}
	if err := checkSavable(ctx, repo, n.Path); err != nil {
		return "", err
	}
	return repo.Snapshot(ctx, place)
}

// checkSavable looks for what a snapshot would miss.
func checkSavable(ctx context.Context, repo git.Repo, top string) error {
	untracked, err := repo.List(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if i := slices.IndexFunc(untracked, func(path string) bool { return strings.HasSuffix(path, "/") }); i >= 0 {
		return errNested(strings.TrimSuffix(untracked[i], "/"))
	}
	tracked, unlisted := repo.List(ctx, "ls-files", "-z", "-v", "--stage")
	if err = cmp.Or(err, unlisted); err != nil {
		return err
	}
	folders := map[string]bool{".": true}
	for _, entry := range tracked {
		about, path, _ := strings.Cut(entry, "\t")
		switch tag := about[0]; {
		case strings.HasPrefix(about[1:], " 160000"):
			if err := checkSubmodule(ctx, repo, top, path); err != nil {
				return err
			}
		case tag != 'H' && tag != 'M' && exists(filepath.Join(top, path)):
			return fmt.Errorf("git has been told to overlook changes of %q", path)
		}
		for dir := filepath.Dir(path); !folders[dir]; dir = filepath.Dir(dir) {
			folders[dir] = true
			if _, err := os.Lstat(filepath.Join(top, dir, ".git")); err == nil {
				return errNested(dir)
			}
		}
	}
	return nil
}

func errNested(path string) error { return fmt.Errorf("%q in it is a repository of its own", path) }

// checkSubmodule passes one that can be fetched again. Its objects go with the worktree.
func checkSubmodule(ctx context.Context, repo git.Repo, top, path string) error {
	dir := filepath.Join(top, path)
	if entries, _ := os.ReadDir(dir); len(entries) == 0 {
		return nil
	}
	unsaved := fmt.Errorf("the submodule %q has work that is nowhere else", path)
	if !exists(filepath.Join(dir, ".git")) {
		return unsaved
	}
	for _, look := range [][]string{
		{"status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none"},
		{"rev-list", "--max-count=1", "--all", "--not", "--remotes"},
	} {
		if found, err := repo.In(dir).Run(ctx, look...); err != nil || found != "" {
			return cmp.Or(err, unsaved)
		}
	}
	return nil
}
