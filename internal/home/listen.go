package home

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
)

// Listen serves the socket of a home that the caller has locked. It replaces a socket that
// nothing listens on, and nothing else. Accept yields only this user's connections.
// Close removes the socket.
func Listen(dir, socket string) (net.Listener, error) {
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
	if err := os.Chmod(socket, 0o600); err != nil {
		_ = inner.Close()
		return nil, err
	}
	inner.SetUnlinkOnClose(false)
	_ = announce(dir, socket) // a full disk must not stop the daemon, and the default socket is found anyway
	return &listener{Listener: inner, dir: dir, socket: socket, identity: identity(dir, socket), uid: os.Geteuid()}, nil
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

type listener struct {
	net.Listener
	dir, socket, identity string
	uid                   int
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || l.admits(conn) {
			return conn, err
		}
		_ = conn.Close()
	}
}

func (l *listener) admits(conn net.Conn) bool {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return false
	}
	same := false
	err = raw.Control(func(fd uintptr) {
		uid, err := peerUID(int(fd))
		same = err == nil && uid == l.uid
	})
	return err == nil && same
}

// Close leaves alone a socket that another daemon has since made at the path.
func (l *listener) Close() error {
	if identity(l.dir, l.socket) == l.identity {
		_ = os.Remove(l.socket) // one that stays is stale, and the next daemon replaces it
	}
	return l.Listener.Close()
}
