//go:build linux && !race

package instant

import (
	"syscall"
	"unsafe"
)

// Read is [syscall.Read].
func Read(fd uintptr, buf []byte) (int, error) { return call(syscall.SYS_READ, fd, buf) }

// Write is [syscall.Write].
func Write(fd uintptr, data []byte) (int, error) { return call(syscall.SYS_WRITE, fd, data) }

func call(trap, fd uintptr, buf []byte) (int, error) {
	n, _, errno := syscall.RawSyscall(trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(buf))), uintptr(len(buf)))
	if errno != 0 {
		return -1, errno
	}
	return int(n), nil
}
