package home

import (
	"net"
	"os"
	"syscall"
)

// Files are the descriptors that hold the lock. A program that inherits them has it, by [Inherit].
func (h *Held) Files() (folder, file syscall.Conn) { return h.folder, h.file }

// Inherit is [Lock] for a program that was given the [Held.Files] of the one it replaces.
func Inherit(folder, file *os.File) *Held { return &Held{folder, file} }

// InheritListener is [Listen] for a program that was given the socket of the one it replaces. Clients that came meanwhile have waited.
func InheritListener(dir, socket string, inherited *os.File) (*Listener, error) {
	inner, err := net.FileListener(inherited)
	_ = inherited.Close()
	if err != nil {
		return Listen(dir, socket)
	}
	file, err := os.Stat(socket)
	if err != nil || inner.Addr().String() != socket {
		_ = inner.Close()
		return Listen(dir, socket)
	}
	return &Listener{Listener: inner, dir: dir, socket: socket, file: file, uid: os.Geteuid()}, nil
}
