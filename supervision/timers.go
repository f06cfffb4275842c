package supervision

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"
)

// Timeout is the scheduled message of one of an actor's [Timers].
type Timeout struct {
	Key any
}

// IgnoreDeadLetterLogging keeps a routine race out of the log.
func (*Timeout) IgnoreDeadLetterLogging() {}

// Timers are one actor's bounds in time, by key. A duration leaves out the time for which the machine
// slept or the process was stopped. The zero value is ready to use.
type Timers struct {
	set map[any]timer
}

type timer struct {
	// token tells this timer's message from that of an earlier one, which may arrive although cancelled.
	token  *Timeout
	cancel func()
}

// Set schedules a [Timeout] to the actor of ctx, in place of any earlier one with this key.
func (t *Timers) Set(ctx actor.Context, key any, after time.Duration) {
	t.start(ctx, key, func(ring func()) func() { return afterAwake(after, time.Now, ring) })
}

// SetAt is [Timers.Set] for a time of the wall clock. It comes at most 5 s after the machine
// has woken past that time or its clock has been set past it, and never before.
func (t *Timers) SetAt(ctx actor.Context, key any, at time.Time) {
	t.start(ctx, key, func(ring func()) func() { return atWall(at, time.Now, ring) })
}

func (t *Timers) start(ctx actor.Context, key any, wait func(ring func()) (cancel func())) {
	t.Clear(key)
	if t.set == nil {
		t.set = map[any]timer{}
	}
	root, self, token := quietRoot{ctx.ActorSystem().Root}, ctx.Self(), &Timeout{Key: key}
	t.set[key] = timer{token, wait(func() { root.Send(self, token) })}
}

// Running reports whether a timer with this key is set.
func (t *Timers) Running(key any) bool {
	_, ok := t.set[key]
	return ok
}

// Due reports whether a message is that of a timer still set, and forgets that timer.
func (t *Timers) Due(message *Timeout) bool {
	if t.set[message.Key].token != message {
		return false
	}
	delete(t.set, message.Key)
	return true
}

// Clear cancels a timer.
func (t *Timers) Clear(key any) {
	if timer, ok := t.set[key]; ok {
		timer.cancel()
		delete(t.set, key)
	}
}

// Stop cancels every timer. An actor calls it when it stops.
func (t *Timers) Stop() {
	for key := range t.set {
		t.Clear(key)
	}
}
