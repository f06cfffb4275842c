package supervision

import (
	"slices"
	"time"
)

// Policy says how often and how soon a failed child is replaced.
type Policy struct {
	// Budget is the number of failures that are tolerated within Window.
	Budget int
	Window time.Duration
	// The first failure costs no delay and the second Backoff, which then doubles up to MaxBackoff.
	Backoff, MaxBackoff time.Duration
}

// Failures are the times at which one child failed lately. The zero value is ready to use.
type Failures []time.Time

// Fail notes a failure. It returns the delay before the next start, or false if the budget is spent.
func (p Policy) Fail(past *Failures, now time.Time) (delay time.Duration, ok bool) {
	*past = append(slices.DeleteFunc(*past, func(at time.Time) bool { return now.Sub(at) >= p.Window }), now)
	return p.delay(len(*past)), len(*past) <= p.Budget
}

func (p Policy) delay(failures int) time.Duration {
	if failures < 2 {
		return 0
	}
	delay := p.Backoff
	for ; failures > 2 && delay < p.MaxBackoff; failures-- {
		delay *= 2
	}
	return min(delay, p.MaxBackoff)
}
