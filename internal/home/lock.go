package home

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// ErrLocked is wrapped by the error for a home that is in use.
var ErrLocked = errors.New("another daemon holds this home")

// Held is a locked home.
type Held struct {
	// The folder's lock holds even if the file is deleted. The file's is the one
	// that earlier versions take, and that works on NFS.
	folder, file *os.File
}

// Lock creates the home if need be, and holds it until Close or the end of this process.
// It does not wait for another daemon. Keep the result: a lock that is garbage collected is released.
func Lock(dir string) (*Held, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create the home: %w", err)
	}
	held := &Held{}
	if err := held.take(dir); err != nil {
		_ = held.Close()
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return held, nil
}

func (h *Held) take(dir string) (err error) {
	if h.folder, err = os.Open(dir); err != nil {
		return err
	}
	if err := lockPastLooks(h.folder); errors.Is(err, ErrLocked) {
		return err
	}
	// The file is never removed, or two daemons could each lock a file of that name.
	if h.file, err = os.OpenFile(filepath.Join(dir, "daemon.lock"), os.O_RDWR|os.O_CREATE, 0o600); err != nil {
		return err
	}
	return flock(h.file, syscall.LOCK_EX)
}

// lockPastLooks waits out [InUse], whose lock is shared and brief.
func lockPastLooks(folder *os.File) error {
	const tries, pause = 200, 10 * time.Millisecond
	for range tries {
		if err := flock(folder, syscall.LOCK_EX); !errors.Is(err, ErrLocked) || heldByDaemon(folder) {
			return err
		}
		<-time.After(pause)
	}
	return ErrLocked
}

// InUse reports whether a daemon holds the home. It creates nothing.
func InUse(dir string) bool {
	folder, err := os.Open(dir)
	if err != nil {
		return false
	}
	defer folder.Close()
	return heldByDaemon(folder)
}

func heldByDaemon(folder *os.File) bool {
	err := flock(folder, syscall.LOCK_SH)
	_ = flock(folder, syscall.LOCK_UN)
	return errors.Is(err, ErrLocked)
}

// Displaced reports whether the home's path no longer leads to the folder that was locked.
func (h *Held) Displaced() bool { return Displaced(h.folder) }

// Close unlocks first, since a child between fork and exec still shares the descriptors.
func (h *Held) Close() (err error) {
	for _, file := range []*os.File{h.file, h.folder} {
		if file != nil {
			_ = flock(file, syscall.LOCK_UN)
			err = errors.Join(err, file.Close())
		}
	}
	return err
}

func flock(file *os.File, how int) error {
	err := syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return ErrLocked
	}
	return err
}
