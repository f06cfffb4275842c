package home

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// alarm tells when an entry leaves some folders. fsnotify would wake the daemon for every
// write in them, and in all the folders above. The zero value cannot be set.
type alarm struct{ inotify *os.File }

func openAlarm() alarm {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return alarm{}
	}
	return alarm{os.NewFile(uintptr(fd), "inotify")}
}

// set reports whether all the folders are watched. It may be repeated.
func (a alarm) set(folders ...string) bool {
	raw, err := a.inotify.SyscallConn()
	if err != nil {
		return false
	}
	var failed error
	err = raw.Control(func(fd uintptr) {
		for _, folder := range folders {
			_, err := unix.InotifyAddWatch(int(fd), folder, unix.IN_MASK_ADD|unix.IN_DELETE|unix.IN_MOVE)
			failed = errors.Join(failed, err)
			// A folder also goes with any folder or link above it.
			for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
				for _, links := range []uint32{0, unix.IN_DONT_FOLLOW} {
					_, _ = unix.InotifyAddWatch(int(fd), folder, unix.IN_MASK_ADD|unix.IN_MOVE_SELF|unix.IN_DELETE_SELF|links) // it may be unreadable
				}
			}
		}
	})
	return err == nil && failed == nil
}

// await returns true after a change, and false once the alarm is closed.
func (a alarm) await() bool {
	_, err := a.inotify.Read(make([]byte, 4096))
	return err == nil
}

func (a alarm) close() { _ = a.inotify.Close() }
