// Package home finds the daemon's folder and socket, and lets one daemon hold them.
package home

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	defaultName = ".acpmux-actors"
	socketName  = "acpmux.sock"
	// maxSocketPath leaves room for the final NUL.
	maxSocketPath = len(syscall.RawSockaddrUnix{}.Path) - 1
)

// Resolve returns the absolute paths of the home and its socket. It creates nothing in the home.
//
// The socket is ACPMUX_SOCKET, or else the one that the home's daemon listens on, or else the
// default. A variable that was only inherited from a chat is passed over, so a command in that
// chat reaches the chat's daemon exactly when it names that daemon's home.
func Resolve(getenv func(string) string) (dir, socket string, err error) {
	dir = getenv("ACPMUX_HOME")
	if dir == "" {
		dir = "~/" + defaultName
	}
	if dir, err = absolute(dir, getenv); err != nil {
		return "", "", err
	}
	if chosen := getenv("ACPMUX_SOCKET"); chosen != "" && chosen != getenv("ACPMUX_SESSION_TOKEN_SOCKET") {
		if socket, err = absolute(chosen, getenv); err == nil {
			err = checkLength(socket)
		}
	} else if socket = announced(dir); socket == "" {
		socket, err = defaultSocket(dir)
	}
	if err != nil {
		return "", "", err
	}
	return dir, socket, nil
}

// LogName is the daemon's own log in the home.
const LogName = "daemon.log"

// Chats is the folder of the store.
func Chats(dir string) string { return filepath.Join(dir, "chats") }

// Typed is the folder of what was typed here to the chats of other hosts.
func Typed(dir string) string { return filepath.Join(dir, "typed") }

// Worktrees is the folder of the chats' git worktrees.
func Worktrees(dir string) string { return filepath.Join(dir, "worktrees") }

// absolute also expands ~, which a service file or a quoted value leaves as it is.
func absolute(path string, getenv func(string) string) (string, error) {
	if path == "~" || strings.HasPrefix(path, "~/") {
		userHome := getenv("HOME")
		if userHome == "" {
			return "", fmt.Errorf("cannot find %s: HOME is not set; set it, or set ACPMUX_HOME to a full path", path)
		}
		path = userHome + path[1:]
	}
	return filepath.Abs(path)
}

func checkLength(socket string) error {
	if len(socket) > maxSocketPath {
		return fmt.Errorf("the socket path %s has %d bytes and the system allows %d: choose a shorter ACPMUX_SOCKET",
			socket, len(socket), maxSocketPath)
	}
	return nil
}

func defaultSocket(dir string) (string, error) {
	if socket := filepath.Join(dir, socketName); len(socket) <= maxSocketPath {
		return socket, nil
	}
	stem, err := elsewhere(dir)
	if err != nil {
		return "", fmt.Errorf("%s is too deep for a socket, so set ACPMUX_SOCKET: %w", dir, err)
	}
	return stem + ".sock", nil
}

// elsewhere begins the paths of the sockets of a home that is too deep for them.
func elsewhere(dir string) (string, error) {
	// Not TMPDIR or XDG_RUNTIME_DIR: they differ between a login, cron and a service, and may go at logout.
	folder, sum := fmt.Sprintf("/tmp/acpmux-actors-%d", os.Geteuid()), sha256.Sum256([]byte(dir))
	return filepath.Join(folder, hex.EncodeToString(sum[:12])), makePrivate(folder)
}

// makePrivate makes a folder in a shared place, or checks that the one there is this user's alone.
func makePrivate(folder string) error {
	if err := os.Mkdir(folder, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(folder)
	if err != nil {
		return err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || !info.IsDir() || int(stat.Uid) != os.Geteuid() || info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("%s is not a folder that only this user can open", folder)
	}
	return nil
}
