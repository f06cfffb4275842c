package proc

import (
	"os"
	"os/signal"
	"syscall"
	"unsafe"
)

// sigaction has room for the kernel's struct on any machine. Its zero value is the default action.
type sigaction [8]uint64

func swapAction(sig os.Signal, action sigaction) (old sigaction) {
	const maskBytes = 8
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(sig.(syscall.Signal)),
		uintptr(unsafe.Pointer(&action)), uintptr(unsafe.Pointer(&old)), maskBytes, 0, 0)
	return old
}

// leaveStopsToKernel returns once each stop signal that the process has taken is in stops.
// signal.Reset would not do: Go's handler stays, and an exec ends a thread that is halfway through it.
func leaveStopsToKernel(stops chan os.Signal) (undo func()) {
	handlers := map[os.Signal]sigaction{}
	for _, sig := range StopSignals() {
		handlers[sig] = swapAction(sig, sigaction{})
	}
	_ = syscall.Setregid(-1, -1) // it changes nothing, but every thread must run it, and so leave its handler
	signal.Stop(stops)           // it waits for one that is on its way
	return func() {
		for sig, handler := range handlers {
			swapAction(sig, handler)
		}
	}
}
