package git

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ScratchPrefix begins the name of the folder that a snapshot has for its index. The time of that file is not its age.
const ScratchPrefix = "acpmux-index-"

// snapshotTries allows for files that go or shrink while they are read.
const snapshotTries = 3

// Thorough has a snapshot read also the files that git is told to overlook, by assume-unchanged or skip-worktree.
// People mark what they do not want committed so.
func (r Repo) Thorough() Repo {
	r.thorough = true
	return r
}

// Snapshot returns the tree of all that is in the checkout and not ignored, tracked or not. It works on a copy of the index.
// A submodule counts as its commit. A repository that merely lies inside counts as its files, and another worktree as nothing.
func (r Repo) Snapshot(ctx context.Context, place Place) (tree string, err error) {
	r, discard, err := r.In(place.Top).withIndexOf(place.GitDir)
	if err != nil {
		return "", err
	}
	defer discard()
	if r.thorough {
		if err := r.overlookNothing(ctx); err != nil {
			return "", err
		}
	}
	for range snapshotTries {
		if err = r.stageAll(ctx); err == nil {
			return r.Line(ctx, "write-tree")
		}
	}
	return "", err
}

// Staged returns the tree of a checkout's index, also if that is locked. Paths in conflict are left out.
func (r Repo) Staged(ctx context.Context, gitDir string) (tree string, err error) {
	r, discard, err := r.withIndexOf(gitDir)
	if err != nil {
		return "", err
	}
	defer discard()
	unmerged, err := r.List(ctx, "ls-files", "-z", "--unmerged")
	for i, entry := range unmerged {
		unmerged[i] = "0" + entry[len("100644"):] // no mode takes it out
	}
	if err = cmp.Or(err, r.updateIndex(ctx, unmerged, "--index-info")); err != nil {
		return "", err
	}
	return r.Line(ctx, "write-tree")
}

func (r Repo) withIndexOf(gitDir string) (_ Repo, discard func(), err error) {
	scratch, err := os.MkdirTemp(r.aside, ScratchPrefix)
	if err != nil {
		return Repo{}, nil, err
	}
	index, discard := filepath.Join(scratch, "index"), func() { _ = os.RemoveAll(scratch) }
	if err := copyIndex(filepath.Join(gitDir, "index"), index); err != nil {
		discard()
		return Repo{}, nil, err
	}
	return r.WithEnv("GIT_INDEX_FILE="+index).
		WithoutHooks().WithConfig("core.splitIndex=false", "core.safecrlf=false", "core.ignoreStat=false"), discard, nil
}

// overlookNothing spares only the files that a sparse checkout has left out.
func (r Repo) overlookNothing(ctx context.Context) error {
	tracked, err := r.List(ctx, "ls-files", "-z", "-v")
	var assumed, skipped []string
	for _, entry := range tracked {
		tag, path, _ := strings.Cut(entry, " ")
		if tag == "h" || tag == "s" {
			assumed = append(assumed, path)
		}
		if tag == "S" || tag == "s" {
			if _, err := os.Lstat(filepath.Join(r.dir, path)); err == nil {
				skipped = append(skipped, path)
			}
		}
	}
	return cmp.Or(err, r.updateIndex(ctx, assumed, "--no-assume-unchanged", "--stdin"), r.updateIndex(ctx, skipped, "--no-skip-worktree", "--stdin"))
}

// copyIndex keeps the time of the file, by which git knows the entries whose own times prove nothing.
func copyIndex(from, to string) error {
	source, err := os.Open(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	copied, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// stageAll stands in for git add, which runs git status in each submodule and fails on a nested repository with no commit.
func (r Repo) stageAll(ctx context.Context) error {
	tracked, err := r.List(ctx, "diff-files", "-z", "--name-status", "--ignore-submodules=dirty")
	if err != nil {
		return err
	}
	var gone, changed []string
	for ; len(tracked) >= 2; tracked = tracked[2:] {
		status, path := tracked[0], tracked[1]
		if status == "D" || status == "T" { // a file may have become a repository, whose files are then untracked
			gone = append(gone, path)
		}
		if status != "D" {
			changed = append(changed, path)
		}
	}
	if err := r.updateIndex(ctx, gone, "--force-remove", "--stdin"); err != nil {
		return err
	}
	untracked, err := r.untracked(ctx)
	if err != nil {
		return err
	}
	return r.updateIndex(ctx, append(changed, untracked...), "--add", "--remove", "--replace", "--stdin")
}

// untracked lists the files of nested repositories too. Git enters one only if the index has a path in it, so each
// is given one. These are listed as well: as they name no file, staging them takes them out again.
func (r Repo) untracked(ctx context.Context) ([]string, error) {
	var placeholders []string
	for {
		listed, err := r.List(ctx, "ls-files", "-z", "--others", "--exclude-standard")
		if err != nil {
			return nil, err
		}
		var files, nested []string
		for _, path := range listed {
			if !strings.HasSuffix(path, "/") {
				files = append(files, path)
			} else if placeholder := path + ".acpmux-placeholder"; isDir(filepath.Join(r.dir, path, ".git")) && !slices.Contains(placeholders, placeholder) {
				nested = append(nested, placeholder)
			}
		}
		if len(nested) == 0 {
			return append(files, placeholders...), nil
		}
		placeholders = append(placeholders, nested...)
		blob, err := r.Line(ctx, "hash-object", "--stdin")
		if err != nil {
			return nil, err
		}
		for i, path := range nested {
			nested[i] = "100644 " + blob + "\t" + path
		}
		if err := r.updateIndex(ctx, nested, "--index-info"); err != nil {
			return nil, err
		}
	}
}

func isDir(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func (r Repo) updateIndex(ctx context.Context, entries []string, how ...string) error {
	if len(entries) == 0 {
		return nil
	}
	_, err := r.WithInput(strings.Join(entries, "\x00")+"\x00").Run(ctx, append([]string{"update-index", "-z"}, how...)...)
	return err
}
