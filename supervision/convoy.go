package supervision

import "time"

// convoyPatience is the longest that one lane of a convoy holds up the others.
const convoyPatience = 10 * time.Millisecond

// Convoy takes messages through many lanes on one goroutine, so that they share one wake-up. The zero value is ready to use.
type Convoy struct{ lanes []*Lane }

// Add reports a message to one of a lane's actors. If that lane is idle, it waits for [Convoy.Go].
func (c *Convoy) Add(l *Lane, report func(any), message any) {
	if l.turns.CompareAndSwap(0, 1) {
		c.lanes = append(c.lanes, l)
	}
	report(message)
}

// Go runs the lanes, and does not wait for them. Those behind one that blocks or stays busy get goroutines of their own.
func (c *Convoy) Go() {
	if len(c.lanes) == 0 {
		return
	}
	waiting := make(chan *Lane, len(c.lanes))
	for _, l := range c.lanes {
		waiting <- l
	}
	close(waiting)
	clear(c.lanes)
	c.lanes = c.lanes[:0]
	go func() { //nolint:gocritic // a mailbox recovers by itself
		if len(waiting) > 1 {
			defer time.AfterFunc(convoyPatience, func() { scatter(waiting) }).Stop()
		}
		for l := range waiting {
			l.resume()
		}
	}()
}

func scatter(waiting <-chan *Lane) {
	for l := range waiting {
		go l.resume() //nolint:gocritic // a mailbox recovers by itself
	}
}
