package proc

import (
	"errors"
	"os"
	"syscall"
)

// StopSignals are those that ask a process to end in good order.
func StopSignals() []os.Signal { return []os.Signal{syscall.SIGTERM, syscall.SIGINT} }

// Replace runs another program in place of this process, and returns only if it does not.
// A stop signal is not lost on the way: it is in stops, which has been notified of them, or else it kills.
func Replace(argv, env []string, stops chan os.Signal) error {
	handleAgain := leaveStopsToKernel(stops)
	defer handleAgain()
	if len(stops) > 0 {
		return errors.New("it was told to stop")
	}
	return syscall.Exec(argv[0], argv, env)
}
