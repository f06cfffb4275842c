package conn

import "github.com/acpmux-actors/acpmux-actors/messages"

// maxRecent bounds, in bytes, the records that a connection keeps for a client that is only a moment behind.
// Clients of one chat share them. Without it, a short lag on many chats turns into more reads than the client can outrun.
const maxRecent = 16 << 20

func weigh(records []messages.Record) (size int) {
	const overhead = 400
	for i := range records {
		size += overhead + len(records[i].Msg)
	}
	return size
}

// keepRecent keeps live records that cannot be written yet. A link's recent records have no gap.
func (c *conn) keepRecent(l *link, records []messages.Record) {
	size := weigh(records)
	if n := len(l.recent); n > 0 && l.recent[n-1].Seq != records[0].Seq-1 {
		c.dropRecent(l, n)
	}
	if c.recentBytes+size > maxRecent {
		c.dropRecent(l, len(l.recent))
		return
	}
	l.recent, c.recentBytes = append(l.recent, records...), c.recentBytes+size
}

func (c *conn) dropRecent(l *link, count int) {
	c.recentBytes -= weigh(l.recent[:count])
	clear(l.recent[:count])
	if l.recent = l.recent[count:]; len(l.recent) == 0 {
		l.recent = nil
	}
}

// writeRecent writes the records that the client lacks next, and reports whether any were at hand.
func (c *conn) writeRecent(l *link, upTo int64) bool {
	from, used := l.cursor, 0
	for ; used < len(l.recent) && c.out.Backlog() < liveBacklog; used++ {
		r := &l.recent[used]
		if r.Seq > min(l.cursor+1, upTo) {
			break
		}
		if r.Seq > l.cursor {
			c.out.Buffer, l.cursor = l.view.append(c.out.Buffer, r), r.Seq
			if live := l.liveRows(); live != nil && live.Full() {
				c.showRows(l)
			}
		}
	}
	c.dropRecent(l, used)
	return l.cursor > from
}
