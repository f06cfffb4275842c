package supervision

import "sync/atomic"

// Lane is a dispatcher for a few actors that hand each other work. It runs their mailboxes
// in turn on one goroutine, so that a message between them wakes no other thread.
// One that blocks holds up the rest of its lane, and nothing else.
type Lane struct {
	// turns counts the runs that are queued or under way. Whoever raises it from 0 runs them all.
	turns atomic.Int32
	queue chan func()
}

// NewLane makes an idle lane.
func NewLane() *Lane { return &Lane{queue: make(chan func(), 4)} }

// Schedule implements [actor.Dispatcher].
func (l *Lane) Schedule(run func()) {
	select {
	case l.queue <- run:
	default: // more actors are ready than it was meant for
		dispatcher{}.Schedule(run)
		return
	}
	if l.turns.Add(1) == 1 {
		go l.drain() //nolint:gocritic // a mailbox recovers by itself
	}
}

// Throughput implements [actor.Dispatcher].
func (*Lane) Throughput() int { return dispatcher{}.Throughput() }

// Carry wraps a [Mailer] to one of the lane's actors. If the lane is idle, the reporting goroutine runs it.
func (l *Lane) Carry(report func(any)) func(any) {
	return func(message any) {
		idle := l.turns.CompareAndSwap(0, 1)
		report(message)
		if idle {
			l.resume()
		}
	}
}

// resume runs a lane that was claimed while it was idle.
func (l *Lane) resume() {
	if l.turns.Add(-1) > 0 {
		l.drain()
	}
}

func (l *Lane) drain() {
	growStack(0)
	for more := true; more; more = l.turns.Add(-1) > 0 {
		(<-l.queue)()
	}
}
