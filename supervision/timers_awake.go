package supervision

import (
	"math"
	"sync/atomic"
	"time"
)

const (
	// A wait has this many steps at most, so that a long one still wakes the process only a few times.
	steps = 8
	// leastStep is also the least lateness that is taken for sleep.
	leastStep = 500 * time.Millisecond
)

// afterAwake calls ring once this process has been awake for a while. No clock leaves out every kind of
// sleep, so it waits in steps: one that ends late was slept through, and counts that much less.
func afterAwake(left time.Duration, now func() time.Time, ring func()) (cancel func()) {
	var cancelled atomic.Bool // Stop alone misses a timer that is between two steps
	var timer *time.Timer
	longest := max(left/steps, leastStep)
	// The odd step comes first, so that short waits which end together also wake together.
	step, began := max((left-1)%longest+1, left-(steps-1)*longest), now()
	timer = time.AfterFunc(math.MaxInt64, func() {
		if late := now().Sub(began) - step; late >= leastStep {
			left += min(late, step)
		}
		switch left -= step; {
		case cancelled.Load():
		case left <= 0:
			ring()
		default:
			step, began = min(left, longest), now()
			timer.Reset(step)
		}
	})
	timer.Reset(step) // only now may the function read timer
	return func() {
		cancelled.Store(true)
		timer.Stop()
	}
}
