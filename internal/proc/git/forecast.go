package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Guess finds the checkout of a folder from its files alone, for where no process may be spent on that. It leaves Prefix and Main empty.
func Guess(dir string) (place Place, found bool) {
	top, err := filepath.EvalSymlinks(dir)
	for ; err == nil; top = filepath.Dir(top) {
		gitDir := filepath.Join(top, ".git")
		if info, err := os.Stat(gitDir); err == nil {
			if !info.IsDir() {
				gitDir = pointedTo(gitDir, "gitdir: ")
			}
			common := gitDir
			if shared := pointedTo(filepath.Join(gitDir, "commondir"), ""); shared != "" {
				common = shared
			}
			return Place{Top: top, GitDir: gitDir, CommonDir: common}, gitDir != ""
		}
		if top == filepath.Dir(top) {
			break
		}
	}
	return Place{}, false
}

// pointedTo is the folder that a small file names, or "".
func pointedTo(file, prefix string) string {
	const longest = 8 << 10
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > longest {
		return ""
	}
	data, _ := os.ReadFile(file)
	path, named := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if !filepath.IsAbs(path) {
		path = filepath.Dir(file) + "/" + path
	}
	if path, err := filepath.EvalSymlinks(path); named && err == nil {
		return path
	}
	return ""
}

// Freeze returns a commit of the [Repo.Snapshot], to which no ref leads. The same state gives the same commit.
// It concludes a merge that is under way, once that has no conflict left.
func (r Repo) Freeze(ctx context.Context, place Place) (commit string, err error) {
	tree, err := r.Snapshot(ctx, place)
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "snapshot", tree, "-p", "HEAD"}
	if _, err := os.Stat(filepath.Join(place.GitDir, "MERGE_HEAD")); err == nil {
		if unmerged, err := r.Run(ctx, "ls-files", "--unmerged"); err == nil && unmerged == "" {
			args = append(args, "-p", "MERGE_HEAD")
		}
	}
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		// A date after those of its ancestors keeps the search for a merge base short.
		r = r.WithEnv(role+"NAME=acpmux", role+"EMAIL=acpmux@localhost", role+"DATE=@4000000000 +0000")
	}
	return r.Line(ctx, args...)
}

// Tips returns the commit and the tree of each of these branches that exists.
func (r Repo) Tips(ctx context.Context, branches []string) (map[string][2]string, error) {
	tips := map[string][2]string{}
	if len(branches) == 0 {
		return tips, nil
	}
	args := []string{"for-each-ref", "--format=%(objectname) %(tree) %(refname:lstrip=2)"}
	for _, branch := range branches {
		args = append(args, "refs/heads/"+branch)
	}
	printed, err := r.Run(ctx, args...)
	for line := range strings.Lines(printed) {
		if parts := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3); len(parts) == 3 {
			tips[parts[2]] = [2]string{parts[0], parts[1]}
		}
	}
	return tips, err
}

// Touched returns the files that differ between two commits and the folders that the second lacks, and for each whether it was removed.
func (r Repo) Touched(ctx context.Context, from, to string) (map[string]bool, error) {
	const folderMode = "040000"
	entries, err := r.List(ctx, "diff-tree", "-z", "-r", "-t", "--raw", "--no-renames", "--ignore-submodules=none", from, to, "--")
	touched := map[string]bool{}
	for ; len(entries) >= 2; entries = entries[2:] {
		if modes, removed := entries[0], strings.HasSuffix(entries[0], " D"); removed || !strings.HasPrefix(modes[len(":100644 "):], folderMode) {
			touched[entries[1]] = touched[entries[1]] || removed
		}
	}
	return touched, err
}
