package proc

import (
	"os"
	"os/signal"
)

// leaveStopsToKernel does what Go allows here. A signal that a thread is handling at the exec is lost.
func leaveStopsToKernel(stops chan os.Signal) (undo func()) {
	signal.Stop(stops) // it waits for one that is on its way
	if len(stops) == 0 {
		signal.Reset(StopSignals()...)
	}
	return func() {}
}
