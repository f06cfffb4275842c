// Package atomicfile replaces a file in one step, and waits for the disk where that matters.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// ScratchPrefix begins the name of a file that is still being written. A crash may leave one behind.
const ScratchPrefix = ".tmp-"

// Durability says whether a file's content is on disk before the file gets its name.
type Durability bool

// The durabilities.
const (
	Cached  Durability = false
	Durable Durability = true
)

// Replace puts the parts at path in one step, with mode 0600. It creates no folder.
func Replace(path string, mode Durability, parts ...[]byte) error {
	file, err := os.CreateTemp(filepath.Dir(path), ScratchPrefix)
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
