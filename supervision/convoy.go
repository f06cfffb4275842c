package supervision

import (
	"sync/atomic"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
)

const (
	// convoyPatience is the longest that the lanes of a convoy hold up each other, and the next message.
	convoyPatience = 10 * time.Millisecond
	// longestConvoy is the number of lanes that may wait in one.
	longestConvoy = 1024
)

// Feed starts a goroutine that reports what next gives to one of the lane's actors, until that is nil.
//
// The goroutine then runs the lane, and after it each one that was reached by [Lane.Hand]. This convoy wakes no other thread, and
// an actor that many hand something finds it all waiting. If it takes too long, its lanes get goroutines of their own, and so does next.
func (l *Lane) Feed(report func(any), next func() any) {
	c := &convoy{waiting: make(chan *Lane, longestConvoy), relieve: func() { l.Feed(report, next) }}
	routine.Go(report, func() {
		for {
			if message := next(); message == nil || !c.travel(l, report, message) {
				return
			}
		}
	})
}

// Hand is how one of the lane's actors reports a message to an actor of another lane. If the first is in a convoy, the other joins that.
func (l *Lane) Hand(to *Lane, report func(any), message any) {
	if c := l.convoy.Load(); c != nil && to != nil {
		c.add(to, report, message)
	} else {
		report(message)
	}
}

// convoy makes one trip for each message of a feed.
type convoy struct {
	waiting chan *Lane
	relieve func()
	// deadline is that of the trip under way, or nil. Whoever clears it ends the trip.
	deadline atomic.Pointer[time.Time]
	// watched is set while a timer runs. One serves many trips, since setting it wakes a thread.
	watched atomic.Bool
}

// travel reports false if the trip took so long that the feed has gone on without it.
func (c *convoy) travel(first *Lane, report func(any), message any) bool {
	idle := first.claim()
	report(message) // before the trip can run out, or the next message could overtake it
	if !idle {
		return true
	}
	deadline := time.Now().Add(convoyPatience)
	c.deadline.Store(&deadline)
	c.watchIn(convoyPatience)
	defer c.scatter()
	for l := first; l != nil; l = c.next() {
		l.resume(c)
	}
	return c.deadline.CompareAndSwap(&deadline, nil)
}

func (c *convoy) add(l *Lane, report func(any), message any) {
	idle := l.claim()
	report(message)
	if !idle {
		return
	}
	select {
	case c.waiting <- l:
	default:
		go l.resume(nil) //nolint:gocritic // a mailbox recovers by itself
	}
	if c.deadline.Load() == nil {
		c.scatter()
	}
}

func (c *convoy) next() *Lane {
	select {
	case l := <-c.waiting:
		return l
	default:
		return nil
	}
}

func (c *convoy) scatter() {
	for l := c.next(); l != nil; l = c.next() {
		go l.resume(nil) //nolint:gocritic // a mailbox recovers by itself
	}
}

func (c *convoy) watchIn(wait time.Duration) {
	if c.watched.CompareAndSwap(false, true) {
		time.AfterFunc(wait, c.watch)
	}
}

func (c *convoy) watch() {
	c.watched.Store(false)
	switch deadline := c.deadline.Load(); {
	case deadline == nil:
	case time.Until(*deadline) > 0:
		c.watchIn(time.Until(*deadline))
	case c.deadline.CompareAndSwap(deadline, nil):
		c.scatter()
		c.relieve()
	}
}
