package git

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// Place is where a folder lies in a repository. Its paths are absolute, with links resolved.
type Place struct {
	// Top is the top folder of the checkout or worktree.
	Top string
	// Prefix leads from Top to the folder. It is empty or ends in a slash.
	Prefix string
	// GitDir holds this checkout's HEAD and index, and CommonDir what all worktrees share.
	GitDir, CommonDir string
	// Main is the main checkout, or the folder of a bare repository.
	Main string
}

// Locate finds the repository, which need not have a commit. It fails with [ErrNoGit], [ErrNoFolder] or [ErrNoRepository].
func (r Repo) Locate(ctx context.Context) (Place, error) {
	paths, err := r.paths(ctx, "--show-toplevel", "--show-prefix", "--git-dir", "--git-common-dir")
	if failed, ok := errors.AsType[*Error](err); ok && (strings.Contains(failed.Said, "not a git repository") || strings.Contains(failed.Said, "must be run in a work tree")) {
		return Place{}, fmt.Errorf("%s is %w", r.dir, ErrNoRepository)
	}
	if err != nil {
		return Place{}, err
	}
	place := Place{Top: paths[0], Prefix: paths[1], GitDir: paths[2], CommonDir: paths[3], Main: paths[3]}
	if place.GitDir == place.CommonDir {
		place.Main = place.Top
	} else if filepath.Base(place.CommonDir) == ".git" {
		place.Main = filepath.Dir(place.CommonDir)
	}
	return place, nil
}

// paths asks rev-parse, which has no -z: if a path holds a newline, they are asked for one by one.
func (r Repo) paths(ctx context.Context, which ...string) ([]string, error) {
	ask := func(which ...string) (string, error) {
		return r.Line(ctx, append([]string{"rev-parse", "--path-format=absolute"}, which...)...)
	}
	printed, err := ask(which...)
	if strings.HasPrefix(printed, "--path-format") {
		return nil, errors.New("git is too old: 2.31 or later is needed")
	}
	paths := strings.Split(printed, "\n")
	if err != nil || len(paths) == len(which) {
		return paths, err
	}
	paths = make([]string, len(which))
	for i := range which {
		if paths[i], err = ask(which[i]); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// Head returns the commit that is checked out, or [ErrNoCommit].
func (r Repo) Head(ctx context.Context) (string, error) {
	commit, err := r.Line(ctx, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")
	if Exited(err, 1) {
		return "", ErrNoCommit
	}
	return commit, err
}

// IsIgnored reports whether the repository ignores the folder as a whole. In doubt it is false.
func (r Repo) IsIgnored(ctx context.Context, place Place) bool {
	if place.Prefix == "" {
		return false
	}
	_, err := r.In(place.Top).WithEnv("GIT_LITERAL_PATHSPECS=0").Run(ctx, "check-ignore", "--quiet", "./"+strings.TrimSuffix(place.Prefix, "/"))
	return err == nil
}
