package keeper

import (
	"syscall"
	"time"
	"unsafe"
)

// nap stops the keeper's one thread. The runtime is not told, or it would go on with another.
func nap(length time.Duration) {
	span := syscall.NsecToTimespec(int64(length))
	_, _, _ = syscall.RawSyscall(syscall.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&span)), 0, 0) // a signal only shortens it
}
