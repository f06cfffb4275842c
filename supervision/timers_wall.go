package supervision

import (
	"math"
	"sync/atomic"
	"time"
)

// glance is the longest time between two looks at the wall clock.
const glance = 5 * time.Second

// atWall calls ring once the wall clock has reached a time. Go's timers follow neither a sleep nor a jump of that clock.
func atWall(at time.Time, now func() time.Time, ring func()) (cancel func()) {
	var cancelled atomic.Bool // Stop alone misses a timer that is between two glances
	var timer *time.Timer
	left := func() time.Duration { return at.Round(0).Sub(now()) } // Round drops the monotonic reading
	timer = time.AfterFunc(math.MaxInt64, func() {
		switch wait := left(); {
		case cancelled.Load():
		case wait <= 0:
			ring()
		default:
			timer.Reset(min(wait, glance))
		}
	})
	timer.Reset(min(left(), glance)) // only now may the function read timer
	return func() {
		cancelled.Store(true)
		timer.Stop()
	}
}
