package machine

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// The functions of this file are as in os. Paths are absolute, and there are no symbolic links.

func lookUp(op, path string) (*node, error) {
	n := root
	for name := range strings.SplitSeq(path, "/") {
		if name != "" && n != nil {
			n = n.cached.entries[name]
		}
	}
	if n == nil {
		return nil, &fs.PathError{Op: op, Path: path, Err: syscall.ENOENT}
	}
	return n, nil
}

// folderOf finds the folder in which a name is about to change.
func folderOf(op, path string) (folder *node, name string, err error) {
	if err := attempt(Name, path); err != nil {
		return nil, "", err
	}
	dir, name := filepath.Split(path)
	folder, err = lookUp(op, dir)
	return folder, name, err
}

func create(op, path string, n *node) (*node, error) {
	folder, name, err := folderOf(op, path)
	if err != nil {
		return nil, err
	}
	if folder.cached.entries[name] != nil {
		return nil, &fs.PathError{Op: op, Path: path, Err: syscall.EEXIST}
	}
	folder.change(edit{to: name, target: n})
	return n, nil
}

// Mkdir makes a folder.
func Mkdir(path string, mode fs.FileMode) error {
	if _, err := lookUp("mkdir", path); err == nil { // which a full disk does not change
		return &fs.PathError{Op: "mkdir", Path: path, Err: syscall.EEXIST}
	}
	_, err := create("mkdir", path, &node{mode: fs.ModeDir | mode})
	return err
}

// MkdirAll makes a folder and those above it.
func MkdirAll(path string, mode fs.FileMode) error {
	if _, err := lookUp("mkdir", path); err == nil {
		return nil
	}
	err := MkdirAll(filepath.Dir(path), mode)
	if err == nil {
		err = Mkdir(path, mode)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// Link gives a file a second name.
func Link(from, to string) error {
	n, err := lookUp("link", from)
	if err == nil {
		_, err = create("link", to, n)
	}
	return err
}

// Rename works within one folder.
func Rename(from, to string) error {
	folder, name, err := folderOf("rename", to)
	if err != nil {
		return err
	}
	n, err := lookUp("rename", from)
	switch replaced := folder.cached.entries[name]; {
	case err != nil:
		return err
	case filepath.Dir(from) != filepath.Dir(to):
		panic("the machine cannot move " + from + " to another folder")
	case replaced != nil && len(replaced.cached.entries) > 0:
		return &fs.PathError{Op: "rename", Path: to, Err: syscall.ENOTEMPTY}
	}
	folder.change(edit{from: filepath.Base(from), to: name, target: n})
	return nil
}

// Remove removes a file, or a folder with all that is in it.
func Remove(path string) error {
	if _, err := lookUp("remove", path); err != nil {
		return err
	}
	folder, name, err := folderOf("remove", path)
	if err == nil {
		folder.change(edit{from: name})
	}
	return err
}

// RemoveAll is [Remove] for a path that need not exist.
func RemoveAll(path string) error {
	if err := Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Chmod changes nothing, since no mode is enforced.
func Chmod(path string, _ fs.FileMode) error {
	_, err := lookUp("chmod", path)
	return err
}

// ReadDir lists a folder.
func ReadDir(path string) (entries []fs.DirEntry, err error) {
	folder, err := lookUp("open", path)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(folder.cached.entries)) {
		entries = append(entries, fs.FileInfoToDirEntry(folder.cached.entries[name].info(name)))
	}
	return entries, nil
}

// Stat describes a file.
func Stat(path string) (fs.FileInfo, error) {
	n, err := lookUp("stat", path)
	if err != nil {
		return nil, err
	}
	return n.info(path), nil
}

// Lstat is [Stat].
func Lstat(path string) (fs.FileInfo, error) { return Stat(path) }

// SameFile reports whether two descriptions are of one file.
func SameFile(a, b fs.FileInfo) bool { return a.(*info).node == b.(*info).node }

type info struct {
	node     *node
	path     string
	size     int64
	modified time.Time
}

func (n *node) info(path string) *info {
	return &info{n, path, int64(len(n.cached.data)), n.modified.Round(0)}
}

func (i *info) Name() string       { return filepath.Base(i.path) }
func (i *info) Size() int64        { return i.size }
func (i *info) Mode() fs.FileMode  { return i.node.mode }
func (i *info) ModTime() time.Time { return i.modified }
func (i *info) IsDir() bool        { return i.node.mode.IsDir() }
func (i *info) Sys() any           { return &syscall.Stat_t{} }
