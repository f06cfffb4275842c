package supervision

import "github.com/asynkron/protoactor-go/actor"

// dispatcher runs a mailbox on a new goroutine, like protoactor's own, but grows that goroutine's stack first.
// An actor that wakes for one message would otherwise grow it twice, deep in its calls, which was a fifth of all CPU.
type dispatcher struct{}

var _ actor.Dispatcher = dispatcher{}

func (dispatcher) Schedule(run func()) {
	go func() { //nolint:gocritic // a mailbox recovers by itself
		growStack(0)
		run()
	}()
}

func (dispatcher) Throughput() int { return 300 }

// growStack has a frame that needs a stack of 16 KiB, the largest that the runtime keeps at hand.
//
//go:noinline
func growStack(at int) byte {
	if at == 0 {
		return 0
	}
	var frame [8 << 10]byte
	frame[at] = 1
	return frame[len(frame)-at]
}
