package worktrees

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ignoredFolder has a folder for each removed worktree that had ignored files. They may be work, and they may be
// secrets, so they are neither deleted nor given to a ref.
const ignoredFolder = ".ignored"

// A cache is known by its name, or by a file in it.
var (
	cacheNames = []string{"node_modules", "__pycache__"}
	cacheMarks = []string{"CACHEDIR.TAG", "pyvenv.cfg"}
)

func (f Folder) ignoredPath(name string) string {
	return filepath.Join(resolved(string(f)), ignoredFolder, name)
}

// onlyHere lists the files that are not saved, not in a cache, and no untouched copies of those in another checkout.
func (s survey) onlyHere(saved []string, checkout string) (files []string) {
	slices.Sort(saved)
	for path, file := range s {
		_, isSaved := slices.BinarySearch(saved, path)
		if isSaved || filepath.Base(path) == ".git" || file.mode&fs.ModeType&^fs.ModeSymlink != 0 || s.inCache(path) {
			continue
		}
		original, err := os.Lstat(filepath.Join(checkout, path))
		if err != nil || file.mode.Type() != original.Mode().Type() || file.mode.IsRegular() && (file.size != original.Size() || file.modified != original.ModTime().UnixNano()) {
			files = append(files, path)
		}
	}
	return files
}

func (s survey) inCache(path string) bool {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if slices.Contains(cacheNames, filepath.Base(dir)) || slices.ContainsFunc(cacheMarks, func(mark string) bool { return s[dir+"/"+mark] != stamp{} }) {
			return true
		}
	}
	return false
}

// setAside takes files out of a worktree that lies in the trash.
func (f Folder) setAside(n *note, files []string) error {
	f.expire(time.Now())
	place := f.ignoredPath(filepath.Base(n.Path))
	for _, path := range files {
		from, to := filepath.Join(n.trash(), path), filepath.Join(place, path)
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return err
		}
		err := os.Rename(from, to)
		if errors.Is(err, fs.ErrPermission) && os.Chmod(filepath.Dir(from), 0o700) == nil {
			err = os.Rename(from, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f Folder) expire(now time.Time) {
	entries, _ := os.ReadDir(f.ignoredPath(""))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().AddDate(0, 0, messages.IgnoredFilesDays).Before(now) {
			_ = removeAll(f.ignoredPath(entry.Name())) // or else the next sweep does
		}
	}
}
