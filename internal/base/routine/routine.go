// Package routine is the one way in which the daemon starts a goroutine, so that a panic there fails its owner and not the process.
package routine

import (
	"fmt"
	"runtime/debug"
)

// Panic is how a goroutine failed. An actor that is sent one fails with it.
type Panic struct { //nolint:errname // it is a message first
	Reason any
	Stack  []byte
}

func (p *Panic) Error() string { return fmt.Sprint(p.Reason) }

// Go runs work on a goroutine. If that panics, owner is given the [*Panic].
func Go(owner func(any), work func()) {
	go func() { //nolint:gocritic // this is the guarded way
		if failed := guarded(work); failed != nil {
			owner(failed)
		}
	}()
}

// Routine is a goroutine whose owner is whoever waits for it.
type Routine struct {
	done   chan struct{}
	failed *Panic
}

// Start runs work on a goroutine.
func Start(work func()) *Routine {
	r := &Routine{done: make(chan struct{})}
	go func() { //nolint:gocritic // this is the guarded way
		defer close(r.done)
		r.failed = guarded(work)
	}()
	return r
}

// Done is closed once the work has ended, in whatever way.
func (r *Routine) Done() <-chan struct{} { return r.done }

// Wait returns when all the routines have ended. If one panicked, so does Wait.
func Wait(routines ...*Routine) {
	for _, r := range routines {
		<-r.done
	}
	for _, r := range routines {
		if r.failed != nil {
			panic(r.failed)
		}
	}
}

func guarded(work func()) (failed *Panic) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case *Panic:
			failed = reason
		default:
			failed = &Panic{Reason: reason, Stack: debug.Stack()}
		}
	}()
	work()
	return nil
}
