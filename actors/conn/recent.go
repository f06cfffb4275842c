package conn

import (
	"time"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxRecent bounds, in bytes, the records that a connection keeps for a client that is only a moment behind.
// Without it, a short lag on many chats turns into more reads than the client can outrun.
const maxRecent = 16 << 20

// recentPatience is how long they are kept for a client that reads nothing.
const recentPatience = time.Second

type recentDue struct{}

// recent holds a chat's newest records with no gap, in the batches that it sent. All its clients share those.
type recent struct {
	batches [][]messages.Record
	bytes   int
}

func weigh(records []messages.Record) (size int) {
	const overhead = 400
	for i := range records {
		size += overhead + len(records[i].Msg)
	}
	return size
}

// keepRecent keeps live records that cannot be written yet.
func (c *conn) keepRecent(l *link, batch []messages.Record) {
	own, size := &l.recent, weigh(batch)
	if n := len(own.batches); n > 0 && lastSeq(own.batches[n-1]) != batch[0].Seq-1 {
		c.forgetRecent(l)
	}
	if c.recentBytes+size > maxRecent {
		c.forgetRecent(l)
		return
	}
	own.batches, own.bytes, c.recentBytes = append(own.batches, batch), own.bytes+size, c.recentBytes+size
	if !c.timers.Running(recentDue{}) {
		c.awaitReading()
	}
}

func (c *conn) awaitReading() {
	c.hasRead = false
	c.timers.Set(c.ctx, recentDue{}, recentPatience)
}

// reviewRecent leaves a client that has stopped reading to the log.
func (c *conn) reviewRecent() {
	if !c.hasRead {
		for _, l := range c.stalled {
			c.forgetRecent(l)
		}
	}
	if c.recentBytes > 0 {
		c.awaitReading()
	}
}

func (c *conn) forgetRecent(l *link) {
	c.recentBytes, l.recent = c.recentBytes-l.recent.bytes, recent{}
}

// writeRecent writes the records that the client lacks next, and reports whether any were at hand.
func (c *conn) writeRecent(l *link, upTo int64) bool {
	own, from := &l.recent, l.cursor
	for len(own.batches) > 0 && c.write(l, own.batches[0], upTo) {
		size := weigh(own.batches[0])
		own.bytes, c.recentBytes = own.bytes-size, c.recentBytes-size
		own.batches[0], own.batches = nil, own.batches[1:]
	}
	return l.cursor > from
}
