//go:build !linux || race

package instant

import "syscall"

// Read is [syscall.Read].
func Read(fd uintptr, buf []byte) (int, error) { return syscall.Read(int(fd), buf) }

// Write is [syscall.Write].
func Write(fd uintptr, data []byte) (int, error) { return syscall.Write(int(fd), data) }
