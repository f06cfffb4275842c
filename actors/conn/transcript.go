package conn

import (
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// A row is sent whole each time it changes, so the pause after a change grows with its size.
const (
	rowsPause        = 50 * time.Millisecond
	rowsPausePerByte = time.Microsecond / 2
	maxRowsPause     = 5 * time.Second
)

// rowsDue is the timer that ends that pause.
type rowsDue struct{ link *link }

// liveRows is nil unless the client follows rows. While the link is fetching they belong to that goroutine.
func (l *link) liveRows() *rows.Live {
	if l.view == nil {
		return nil
	}
	return l.view.rows
}

func (c *conn) rowLog(l *link, a answer) (rows.Log, *messages.Detail) {
	detail := a.detail()
	path := c.setup.Store.Chat(l.id).LogPath()
	return rows.Log{
		Read:    func(q record.Query) ([]messages.Record, bool, error) { return eventlog.ReadPage(path, q) },
		Scan:    func(lastSeq int64, visitor record.Visitor) error { return eventlog.Scan(path, lastSeq, visitor) },
		LastSeq: a.AfterSeq,
		Context: transcript.Context{Names: []string{detail.Name}, Chats: a.to.resolved.Chats},
	}, detail
}

func (c *conn) fetchTranscript(l *link, a answer, request *messages.ReadTranscript) {
	if request.Pending && !request.Follow {
		c.fetchPending(l, a)
		return
	}
	log, detail := c.rowLog(l, a)
	r, id, live := a.to, a.to.ID, l.liveRows()
	how := r.reading.attachment
	if request.Follow {
		// Until the page is there, the view only keeps the link.
		l.view, l.cursor = &view{how: how}, a.AfterSeq
	}
	level := live != nil && l.cursor == a.AfterSeq
	c.fetch(l, func(done *fetched) {
		done.request = r
		page, err := log.Page(*request)
		var failure *messages.Error
		var result messages.Transcript
		if err != nil {
			failure = rpcerr.Storage(err)
		} else {
			result = page.Transcript
			result.Session = *detail
		}
		if id != nil {
			done.lines = wire.AppendReply(nil, id, result, failure)
		}
		switch {
		case request.Follow && err == nil:
			done.follow = &view{how: how, rows: rows.Follow(page, log.Context)}
		case request.Follow:
			done.follow = &view{how: how, rows: rows.Follow(rows.Empty(log.LastSeq), log.Context)}
		case level && err == nil:
			live.Context = log.Context
			live.Adopt(page)
		}
	})
}

func (c *conn) fetchPending(l *link, a answer) {
	detail := a.detail()
	c.fetchReply(l, a.to, func() (any, *messages.Error) {
		result := messages.Transcript{Session: *detail, Rows: []messages.Row{}, LastSeq: a.AfterSeq}
		for _, pending := range detail.Pending {
			result.Rows = append(result.Rows, rows.Asked(pending))
		}
		return result, nil
	})
}

func (c *conn) fetchFound(l *link, a answer, request *messages.Find) {
	log, _ := c.rowLog(l, a)
	c.fetchReply(l, a.to, func() (any, *messages.Error) {
		found, err := log.Find(*request)
		if err != nil {
			return nil, rpcerr.Storage(err)
		}
		return found, nil
	})
}

// showRows sends the rows that have changed, unless some have just been sent or the client is not reading.
func (c *conn) showRows(l *link) {
	switch live := l.liveRows(); {
	case live == nil || !live.Pending() || c.timers.Running(rowsDue{l}) && !live.Full():
	case c.out.Backlog() >= liveBacklog:
		c.stall(l)
	default:
		c.sendRows(l)
	}
}

func (c *conn) sendRows(l *link) {
	live := l.liveRows()
	if live == nil || !live.Pending() {
		return
	}
	before := len(c.out.Buffer)
	for live.Pending() {
		news := live.Take()
		news.SessionID = l.id
		c.note(wire.NoteRows, news)
	}
	size := len(c.out.Buffer) - before
	c.timers.Set(c.ctx, rowsDue{l}, min(rowsPause+time.Duration(size)*rowsPausePerByte, maxRowsPause))
}
