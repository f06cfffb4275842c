package landing

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// lockPatience is how long a land waits for another git, such as an editor's, to let go of a lock.
const lockPatience = 2 * time.Second

// branchCheckout is a checkout and the branch that it has, if any.
type branchCheckout struct{ path, branch string }

// checkouts also has those whose folders have been moved or deleted.
func (l *lander) checkouts(ctx context.Context) (all []branchCheckout, _ error) {
	lines, err := l.repo.List(ctx, "worktree", "list", "--porcelain", "-z")
	for _, line := range lines {
		if path, ok := strings.CutPrefix(line, "worktree "); ok {
			all = append(all, branchCheckout{path: path})
		} else if branch, ok := strings.CutPrefix(line, "branch refs/heads/"); ok {
			all[len(all)-1].branch = branch
		}
	}
	// Git does not list the folder of a main checkout that keeps its repository elsewhere, as a submodule does.
	if len(all) > 0 && all[0].path == l.place.CommonDir && all[0].branch != "" {
		top, _ := l.repo.In(l.place.CommonDir).Line(ctx, "rev-parse", "--show-toplevel")
		all[0].path = cmp.Or(top, l.Worktree.Repository)
	}
	return all, err
}

// clearWay finds the checkout that has the base, if one does, and fails unless that can take the changes.
func (l *lander) clearWay(ctx context.Context, base string, changes pathChanges) (checkout string, _ error) {
	branch := l.Worktree.Base
	if l.rewriting(branch) {
		return "", obstacle(messages.LandInTheWay, nil, "%s is in the middle of a rebase or a bisection", branch)
	}
	all, err := l.checkouts(ctx)
	if err != nil {
		return "", err
	}
	locks := []string{filepath.Join(l.place.CommonDir, "refs", "heads", branch+".lock"), filepath.Join(l.place.GitDir, "index.lock")}
	holders := slices.DeleteFunc(all, func(c branchCheckout) bool { return c.branch != branch })
	if len(holders) > 1 {
		return "", obstacle(messages.LandInTheWay, nil, "%s is checked out in both %s and %s", branch, holders[0].path, holders[1].path)
	} else if len(holders) == 0 {
		return "", awaitUnlocked(ctx, locks)
	}
	checkout = holders[0].path
	if !isDir(checkout) { // if it lives on elsewhere, its next commit would revert the land
		return "", obstacle(messages.LandInTheWay, nil,
			"%s is checked out in %s, which is missing: git worktree repair finds one that was moved, and git worktree prune forgets it", branch, checkout)
	}
	place, err := l.repo.In(checkout).Locate(ctx)
	if err == nil {
		err = awaitUnlocked(ctx, append(locks, filepath.Join(place.GitDir, "index.lock"), filepath.Join(place.GitDir, "HEAD.lock")))
	}
	if err != nil {
		return "", err
	}
	files, err := l.inTheWay(ctx, checkout, changes)
	switch now, unread := l.tipOf(ctx, branch); {
	case err != nil || unread != nil:
		return "", cmp.Or(err, unread)
	case now != base:
		return "", errBaseMoved
	case underWay(place.GitDir) != "":
		return "", obstacle(messages.LandInTheWay, files, "%s is in the middle of a %s", checkout, underWay(place.GitDir))
	case len(files) > 0:
		return "", obstacle(messages.LandInTheWay, files, "uncommitted changes in %s are in the way", checkout)
	}
	return checkout, nil
}

// rewriting reports whether a checkout has left the branch for an operation that will come back to it.
func (l *lander) rewriting(branch string) bool {
	gitDirs := []string{l.place.CommonDir}
	linked, _ := os.ReadDir(filepath.Join(l.place.CommonDir, "worktrees"))
	for _, entry := range linked {
		gitDirs = append(gitDirs, filepath.Join(l.place.CommonDir, "worktrees", entry.Name()))
	}
	return slices.ContainsFunc(gitDirs, func(dir string) bool {
		return slices.ContainsFunc([]string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"}, func(note string) bool {
			return strings.TrimPrefix(readLine(filepath.Join(dir, note)), "refs/heads/") == branch
		})
	})
}

func awaitUnlocked(ctx context.Context, locks []string) error {
	deadline := time.Now().Add(lockPatience)
	return pollUntil(ctx, func() (bool, error) {
		held := slices.IndexFunc(locks, func(lock string) bool {
			_, err := os.Lstat(lock)
			return err == nil
		})
		if held >= 0 && time.Now().After(deadline) {
			return false, obstacle(messages.LandInTheWay, nil, "another git is at work, or has left %s behind", locks[held])
		}
		return held < 0, nil
	})
}

// inTheWay lists what the changes would overwrite: staged, unstaged, untracked or ignored. Any conflict is in the way.
func (l *lander) inTheWay(ctx context.Context, checkout string, changes pathChanges) ([]string, error) {
	repo, found := l.repo.In(checkout), map[string]bool{}
	dirty, err := repo.List(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	for _, entry := range dirty {
		state, path := entry[:2], entry[3:]
		if changes.touch(path) || strings.Contains(state, "U") || state == "AA" || state == "DD" {
			found[path] = true
		}
	}
	for path, change := range changes {
		if change != "A" {
			continue
		}
		if occupant := firstNonFolder(checkout, path); occupant != "" && !changes.remove(occupant) {
			found[occupant] = true
		} else if occupant == "" && isDir(filepath.Join(checkout, path)) {
			inside, err := repo.List(ctx, "ls-files", "-z", "--others", "--", path)
			if err != nil {
				return nil, err
			}
			for _, file := range inside {
				found[file] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}

// touch reports whether a path changes, or a folder above it becomes a file.
func (c pathChanges) touch(path string) bool {
	for above := filepath.Dir(path); above != "."; above = filepath.Dir(above) {
		if c[above] == "A" {
			return true
		}
	}
	return c[path] != ""
}

// remove reports whether a path is deleted, in any case of its letters: a file system may not tell them apart.
func (c pathChanges) remove(path string) bool {
	if c[path] == "D" {
		return true
	}
	for other, change := range c {
		if change == "D" && strings.EqualFold(other, path) {
			return true
		}
	}
	return false
}

// firstNonFolder is the file or link that lies at a path or on the way to it, if one does.
func firstNonFolder(top, path string) (walked string) {
	for name := range strings.SplitSeq(path, "/") {
		walked = filepath.Join(walked, name)
		if info, err := os.Lstat(filepath.Join(top, walked)); err != nil {
			return ""
		} else if !info.IsDir() {
			return walked
		}
	}
	return ""
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
