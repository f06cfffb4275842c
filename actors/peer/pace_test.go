package peer

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// flood has senders share a line for a simulated minute. It returns the longest queue, and the bytes a second that arrived.
func flood(senders, bytesPerSecond int, roundTrip time.Duration) (longest time.Duration, carried int) {
	type receipt struct {
		to *pace
		id string
		at time.Time
	}
	var now, free time.Time
	var due []receipt
	fill := func(p *pace) {
		for !p.full() {
			size := min(p.share(1), piece)
			queue := max(free.Sub(now), 0) + time.Duration(size)*time.Second/time.Duration(bytesPerSecond)
			free, longest = now.Add(queue), max(longest, queue)
			due = append(due, receipt{p, p.send(size, now), free.Add(roundTrip)})
		}
	}
	for range senders {
		fill(&pace{})
	}
	for ; now.Sub(time.Time{}) < time.Minute; due = due[1:] {
		r, before := due[0], due[0].to.arrived
		now = r.at
		r.to.receipt(r.id, now)
		carried += r.to.arrived - before
		fill(r.to)
	}
	return longest, carried / 60
}

func TestPaceFillsALineAndKeepsItsQueueShort(t *testing.T) {
	for _, line := range []struct {
		senders, bytesPerSecond int
		roundTrip               time.Duration
	}{
		{1, 8_000, 100 * time.Millisecond},
		{1, 125_000, time.Millisecond},
		{20, 125_000, 50 * time.Millisecond},
		{1, 500_000, 600 * time.Millisecond},
		{1, 10_000_000, 30 * time.Millisecond},
	} {
		t.Run(fmt.Sprint(line), func(t *testing.T) {
			longest, carried := flood(line.senders, line.bytesPerSecond, line.roundTrip)
			assert.Less(t, longest, silence-beat)
			assert.Greater(t, carried, line.bytesPerSecond*8/10)
		})
	}
}

func TestPaceOutlastsLostMarks(t *testing.T) {
	var p pace
	for !p.full() {
		p.send(100, time.Time{})
	}
	p.receipt("a tunnel's", time.Time{})
	assert.True(t, p.full())
	p.receipt(p.beat(), time.Time{})
	assert.False(t, p.full())
	assert.Greater(t, p.allowed(), leastAllowed)
	assert.Empty(t, p.beat())
	assert.Equal(t, leastAllowed, p.allowed(), "an idle line is measured anew")
}
