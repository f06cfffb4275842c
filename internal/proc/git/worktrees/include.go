package worktrees

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/acpmux-actors/acpmux-actors/internal/proc/git"
)

const (
	includeFile = ".worktreeinclude"

	maxPatternBytes  = 1 << 20
	maxIncludedFiles = 100_000
	maxIncludedBytes = 2 << 30
)

// CopyIncluded copies the ignored files that .worktreeinclude lists, from one checkout to the top folder of another.
// It replaces no file, and leaves out with a warning what would not be ignored there and so could be committed.
func CopyIncluded(ctx context.Context, repo git.Repo, from git.Place, to string) (warnings []string, err error) {
	files, err := included(ctx, repo.In(from.Top), from)
	if err == nil && len(files) > 0 {
		warnings, err = copyAll(ctx, repo.In(to), files, from.Top, to)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", includeFile, err)
	}
	return warnings, nil
}

func included(ctx context.Context, repo git.Repo, from git.Place) ([]string, error) {
	patterns, err := readPatterns(from.Top)
	if errors.Is(err, fs.ErrNotExist) { // one that is not committed lies only in the main checkout
		patterns, err = readPatterns(from.Main)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	decoded, err := os.CreateTemp("", "acpmux-include-") // git reads patterns from no pipe
	if err != nil {
		return nil, err
	}
	defer os.Remove(decoded.Name())
	_, err = decoded.Write(patterns)
	if err = errors.Join(err, decoded.Close()); err != nil {
		return nil, err
	}
	listed, err := repo.List(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-from="+decoded.Name())
	if err != nil {
		return nil, err
	}
	visible, err := notIgnored(ctx, repo)
	return slices.DeleteFunc(listed, func(path string) bool { return visible[path] || strings.HasSuffix(path, "/") }), err
}

func readPatterns(dir string) ([]byte, error) {
	path := filepath.Join(dir, includeFile)
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxPatternBytes {
		return nil, fmt.Errorf("it must be a file of at most %d MiB", maxPatternBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if slices.Contains(data, 0) {
		return nil, errors.New("it is not text that git can read; save it as UTF-8")
	}
	return []byte(strings.ReplaceAll(string(data), "\r", "\n")), err
}

func notIgnored(ctx context.Context, repo git.Repo) (map[string]bool, error) {
	listed, err := repo.List(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	paths := make(map[string]bool, len(listed))
	for _, path := range listed {
		paths[path] = true
	}
	return paths, err
}

func checkSize(files []string, dir string) error {
	if len(files) > maxIncludedFiles {
		return fmt.Errorf("it lists %d files, over the limit of %d", len(files), maxIncludedFiles)
	}
	var size int64
	for _, path := range files {
		if info, err := os.Lstat(filepath.Join(dir, path)); err == nil {
			size += info.Size()
		}
	}
	if size > maxIncludedBytes {
		return fmt.Errorf("its files have %d MiB, over the limit of %d", size>>20, maxIncludedBytes>>20)
	}
	return nil
}

func copyAll(ctx context.Context, target git.Repo, files []string, from, to string) (warnings []string, err error) {
	if err := checkSize(files, from); err != nil {
		return nil, err
	}
	top, err := os.OpenRoot(to) // a link that was checked out leads no copy out of it
	if err != nil {
		return nil, err
	}
	defer top.Close()
	var copied []string
	for _, path := range files {
		switch err := copyEntry(from, top, path); {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case err == nil:
			copied = append(copied, path)
		case !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
	}
	visible, err := notIgnored(ctx, target)
	exposed := slices.DeleteFunc(copied, func(path string) bool { return !visible[path] })
	for _, path := range exposed {
		err = errors.Join(err, top.Remove(path))
	}
	if len(exposed) > 0 {
		const shown = 5
		warnings = []string{fmt.Sprintf("%s: not copied, since the worktree's own .gitignore would let them be committed: %q",
			includeFile, exposed[:min(len(exposed), shown)])}
	}
	return warnings, err
}

func copyEntry(from string, top *os.Root, path string) error {
	source := filepath.Join(from, path)
	info, err := os.Lstat(source)
	if err == nil {
		err = top.MkdirAll(filepath.Dir(path), 0o777)
	}
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		return copyFile(source, info, top, path)
	}
	target, err := os.Readlink(source)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(target) && !filepath.IsLocal(filepath.Join(filepath.Dir(path), target)) { // it must still lead to the same place
		target = filepath.Join(filepath.Dir(source), target)
	}
	return top.Symlink(target, path)
}

func copyFile(source string, info fs.FileInfo, top *os.Root, path string) error {
	original, err := os.Open(source)
	if err != nil {
		return err
	}
	defer original.Close()
	file, err := top.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, original)
	return errors.Join(err, file.Close(), top.Chtimes(path, time.Time{}, info.ModTime()))
}
