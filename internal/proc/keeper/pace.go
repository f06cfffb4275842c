package keeper

import (
	"runtime"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

// napLength is how long the agents' pipes are left to fill while several agents speak at once. Waking up costs far more than a
// delta does, here and in the daemon, so many then share one wake-up and one write. An agent that speaks alone never waits.
// It puts the median delay near 1 ms, and a longer one saves little more.
const napLength = 700 * time.Microsecond

// pace says when text is written to the daemon.
type pace struct {
	// speaker is the agent that spoke last, at spokeAt.
	speaker uint64
	spokeAt time.Time
	// gathering is set while a [flushDue] is on its way, and crowded if another agent had spoken just before one in it.
	gathering, crowded bool
}

type flushDue struct {
	mail.Quiet
	of *connection
}

// flushSoon writes once all the agents that are ready now have been read.
func (c *connection) flushSoon(speaker uint64) {
	p, now := &c.pace, time.Now()
	p.crowded = p.crowded || speaker != p.speaker && now.Sub(p.spokeAt) < napLength
	p.speaker, p.spokeAt = speaker, now
	if !p.gathering {
		p.gathering = true
		runtime.Gosched() // for agents that have goroutines in place of a tap
		c.report(&flushDue{of: c})
	}
}

func (c *connection) flushGathered() {
	c.out.Flush()
	if c.pace.crowded {
		nap(napLength)
	}
	c.pace.gathering, c.pace.crowded = false, false
}
