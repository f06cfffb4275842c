package home

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/rs/zerolog"
)

// Listen serves the socket of a home that the caller has locked. It replaces a socket that
// nothing listens on, and nothing else. Accept yields only this user's connections.
// Close removes the socket.
func Listen(dir, socket string) (*Listener, error) {
	listener, err := bind(dir, socket)
	if err == nil {
		_ = announce(dir, socket) // a full disk must not stop the daemon, and the default socket is found anyway
	}
	return listener, err
}

func bind(dir, socket string) (*Listener, error) {
	if err := checkLength(socket); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(socket), 0o700); err != nil {
		return nil, fmt.Errorf("create the socket's folder: %w", err)
	}
	address := &net.UnixAddr{Net: "unix", Name: socket}
	if err := removeStale(address); err != nil {
		return nil, err
	}
	inner, err := net.ListenUnix("unix", address)
	if err != nil {
		return nil, err
	}
	// Whoever connects before this is still checked by Accept.
	err = os.Chmod(socket, 0o600)
	file, statErr := os.Stat(socket)
	if err := cmp.Or(err, statErr); err != nil {
		_ = inner.Close()
		return nil, err
	}
	inner.SetUnlinkOnClose(false)
	return &Listener{Listener: inner, dir: dir, socket: socket, file: file, uid: os.Geteuid()}, nil
}

func removeStale(address *net.UnixAddr) error {
	info, err := os.Lstat(address.Name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.Mode().Type() != fs.ModeSocket:
		return fmt.Errorf("%s is not a socket: move it, or choose another ACPMUX_SOCKET", address.Name)
	}
	conn, err := net.DialUnix("unix", nil, address)
	switch {
	case err == nil:
		_ = conn.Close()
		return fmt.Errorf("another process already listens on %s", address.Name)
	case !errors.Is(err, syscall.ECONNREFUSED):
		return fmt.Errorf("another process may listen on the socket: %w", err)
	}
	return os.Remove(address.Name)
}

// Listener is a home's socket.
type Listener struct {
	net.Listener
	dir, socket string
	file        fs.FileInfo
	uid         int
}

// Displaced reports whether the socket's path no longer leads here.
func (l *Listener) Displaced() bool { return displaced(l.socket, l.file) }

// Reannounce notes in the home where it listens, if that note was deleted.
func (l *Listener) Reannounce() {
	if Missing(announcementPath(l.dir)) {
		_ = announce(l.dir, l.socket) // as in Listen
	}
}

// Accept implements [net.Listener].
func (l *Listener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if uid, _, err := peerOf(conn); err == nil && uid == l.uid {
			return conn, nil
		}
		_ = conn.Close()
	}
}

// peerOf names the user and the process at the other end of a unix socket.
func peerOf(conn net.Conn) (uid, pid int, err error) {
	raw, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return 0, 0, err
	}
	closed := raw.Control(func(fd uintptr) { uid, pid, err = peerIDs(int(fd)) })
	return uid, pid, cmp.Or(closed, err)
}

// Close leaves alone a socket that another daemon has since made at the path.
func (l *Listener) Close() error {
	if !l.Displaced() {
		_ = os.Remove(l.socket) // one that stays is stale, and the next daemon replaces it
	}
	return l.Listener.Close()
}

// AcceptAll hands over connections until the listener is closed.
func AcceptAll(listener net.Listener, log zerolog.Logger, each func(net.Conn)) {
	const outOfDescriptors = 100 * time.Millisecond
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			each(conn)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			log.Warn().Err(err).Msg("a connection was not accepted")
			<-time.After(outOfDescriptors)
		}
	}
}
