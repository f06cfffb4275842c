package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// FormerNames is the folder that has an empty file for each name that a chat has given up.
type FormerNames string

// Add makes no parent folder, so that it cannot bring back a home that was deleted.
func (f FormerNames) Add(name string) error {
	if !validID(name) {
		return nil
	}
	if err := os.Mkdir(string(f), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return os.WriteFile(filepath.Join(string(f), name), nil, 0o600)
}

// Has is true in doubt, since that only refuses a prefix.
func (f FormerNames) Has(name string) bool {
	if !validID(name) {
		return false
	}
	_, err := os.Lstat(filepath.Join(string(f), name))
	return !errors.Is(err, fs.ErrNotExist)
}
