package home

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

// ErrLocked is wrapped by the error for a home that is in use.
var ErrLocked = errors.New("another daemon holds this home")

// Lock creates the home if need be, and holds it until Close or the end of this process.
// It does not wait. Keep the result: a lock that is garbage collected is released.
func Lock(dir string) (io.Closer, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the home: %w", err)
	}
	// The file is never removed, or two daemons could each lock a file of that name.
	file, err := os.OpenFile(filepath.Join(dir, "daemon.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("lock the home: %w", err)
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		_ = file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			err = ErrLocked
		}
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return lock{file}, nil
}

type lock struct{ file *os.File }

// Close unlocks first, since a child between fork and exec still shares the descriptor.
func (l lock) Close() error {
	_ = syscall.Flock(int(l.file.Fd()), syscall.LOCK_UN)
	return l.file.Close()
}
