package home

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

const (
	// lookEvery is the time between two looks where nothing tells of a change.
	lookEvery = 2 * time.Second
	// settling lets a deletion of the whole home finish, which would fail on a file made anew.
	settling = 250 * time.Millisecond
)

// Watch calls look whenever something at the top of the home, the socket or its announcement may have been
// deleted or moved, until ctx ends. A look that returns false is repeated.
//
// Without a socket it goes by the clock alone, because a wait for the kernel would stall testing/synctest.
func Watch(ctx context.Context, dir, socket string, look func() bool) {
	var alarm alarm
	if socket != "" {
		alarm = openAlarm()
		defer alarm.close()
		defer context.AfterFunc(ctx, alarm.close)()
	}
	for {
		set := alarm.set(dir, filepath.Dir(announcementPath(dir)), filepath.Dir(socket))
		pause := lookEvery
		if look() && set && alarm.await() {
			pause = settling
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// Missing reports whether there is surely nothing at path. A look that fails proves nothing.
func Missing(path string) bool {
	_, err := os.Stat(path)
	return absent(err)
}

// Displaced reports whether the name of an open file surely no longer leads to it.
func Displaced(file *os.File) bool {
	held, err := file.Stat()
	return err == nil && displaced(file.Name(), held)
}

// displaced reports whether path surely no longer leads to a file that is held open.
func displaced(path string, file fs.FileInfo) bool {
	found, err := os.Stat(path)
	return absent(err) || err == nil && !os.SameFile(found, file)
}

func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }
