package conn

import (
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// catchUpBytes is how much of the log is read at once for a client that is behind.
const catchUpBytes = 128 << 10

// view is how an attached client wants to see a chat's records. It is replaced, never changed.
type view struct {
	kinds record.Kinds
	// stream sends every record whole, in place of ACP's updates.
	stream bool
	how    mail.Attachment
	// The records up to replayTo are the history that the request replayFor asked for.
	replayFor uint64
	replayTo  int64
	// rows takes the records of a client that follows rows.
	rows *rows.Live
}

func (v *view) append(dst []byte, r *messages.Record) []byte {
	switch {
	case v.rows != nil:
		v.rows.Add(r)
	case r.Seq <= v.replayTo:
		return wire.AppendReplay(dst, r)
	case v.stream && v.kinds.Match(r.Dir, r.Kind), !v.stream && r.Dir == record.DirMux:
		dst = wire.AppendRecord(dst, r)
	case !v.stream:
		dst = wire.AppendUpdate(dst, r, false)
	}
	if r.Dir == record.DirMux && r.Kind == record.KindPermissionRequest {
		dst = wire.AppendPermission(dst, r, "attach")
	}
	return dst
}

// records writes a chat's newest records if the client is level with them. Otherwise they wait.
func (c *conn) records(live *mail.Records) {
	l := c.links[live.ID]
	if l == nil {
		return
	}
	l.head = max(l.head, lastSeq(live.Records))
	if c.out.Backlog() >= liveBacklog { // it may only have gathered
		c.out.Flush()
	}
	if l.view != nil && !l.fetching && len(l.answers) == 0 && c.write(l, live.Records, l.head) {
		c.showRows(l)
		return
	}
	c.keepRecent(l, live.Records)
	c.advance(l)
}

func lastSeq(records []messages.Record) int64 { return records[len(records)-1].Seq }

// write goes on from the cursor with records that have no gap, as far as there is room. It reports whether the client has them all.
func (c *conn) write(l *link, records []messages.Record, upTo int64) bool {
	for next := l.cursor + 1 - records[0].Seq; next >= 0 && next < int64(len(records)) && l.cursor < upTo && c.out.Backlog() < liveBacklog; next++ {
		c.out.Buffer, l.cursor = l.view.append(c.out.Buffer, &records[next]), records[next].Seq
		if live := l.liveRows(); live != nil && live.Full() {
			c.showRows(l)
		}
	}
	return l.cursor >= lastSeq(records)
}

// catchUp reads the next of the records that the client lacks.
func (c *conn) catchUp(l *link, upTo int64) {
	if batches := l.recent.batches; len(batches) > 0 {
		upTo = min(upTo, batches[0][0].Seq-1)
	}
	path, v := c.setup.Store.Chat(l.id).LogPath(), l.view
	query := record.Query{SessionID: l.id, After: l.cursor, Before: upTo + 1, MaxBytes: catchUpBytes}
	c.fetch(l, func(done *fetched) {
		records, more, err := eventlog.ReadPage(path, query)
		for i := range records {
			done.lines = v.append(done.lines, &records[i])
		}
		done.cursor = upTo
		if more {
			done.cursor = records[len(records)-1].Seq
		}
		if err != nil {
			lost := messages.Lagged{Dropped: int(upTo - query.After), Reason: "log_unreadable", SessionID: query.SessionID, Seq: upTo}
			done.lines = wire.AppendNote(done.lines, wire.NoteLagged, lost)
		}
	})
}
