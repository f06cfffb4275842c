package supervision

import "sync/atomic"

// Lane is a dispatcher for a few actors that hand each other work. It runs their mailboxes
// in turn on one goroutine, so that a message between them wakes no other thread.
// One that blocks holds up the rest of its lane, and nothing else.
type Lane struct {
	// turns counts the runs that are queued or under way. Whoever raises it from 0 runs them all.
	turns atomic.Int32
	queue chan func()
	// convoy is the one that ran it last, if any.
	convoy atomic.Pointer[convoy]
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
		go l.drain(nil) //nolint:gocritic // a mailbox recovers by itself
	}
}

// Throughput implements [actor.Dispatcher].
func (*Lane) Throughput() int { return dispatcher{}.Throughput() }

// Carry wraps a [Mailer] to one of the lane's actors. If the lane is idle, the reporting goroutine runs it.
func (l *Lane) Carry(report func(any)) func(any) {
	return func(message any) {
		idle := l.claim()
		report(message)
		if idle {
			l.resume(nil)
		}
	}
}

// claim keeps an idle lane from starting until [Lane.resume], and reports whether it was idle.
func (l *Lane) claim() bool { return l.turns.CompareAndSwap(0, 1) }

func (l *Lane) resume(in *convoy) {
	if l.turns.Add(-1) > 0 {
		l.drain(in)
	}
}

func (l *Lane) drain(in *convoy) {
	growStack(0)
	l.convoy.Store(in)
	for more := true; more; more = l.turns.Add(-1) > 0 {
		(<-l.queue)()
	}
}
