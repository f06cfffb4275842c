package store

import (
	"errors"
	"os"
	"path/filepath"
)

// Durability says whether a file's content is on disk before the file gets its name.
type Durability bool

// The durabilities.
const (
	Cached  Durability = false
	Durable Durability = true
)

// ReplaceFile puts the parts at path in one step, with mode 0600. It creates no folder.
func ReplaceFile(path string, mode Durability, parts ...[]byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), scratchPrefix)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if _, err = file.Write(part); err != nil {
			break
		}
	}
	if err == nil && mode == Durable {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// SyncPaths fsyncs files and folders, in order.
func SyncPaths(paths []string) error {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	return nil
}
