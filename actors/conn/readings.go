package conn

import (
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// reading is how the connection serves a request of the route [wire.ToLog].
type reading struct {
	// attachment is what the chat is told.
	attachment mail.Attachment
	// finish takes the chat's answer. It returns false to be called again after more records.
	finish func(*link, answer) bool
}

func (c *conn) read(r *request) {
	switch request := r.Request.(type) {
	case *messages.GetInfo:
		r.reading = reading{mail.Unchanged, c.finishInfo}
	case *messages.Attach:
		r.reading = reading{attachment(request.Visible, request.Unattended), func(l *link, a answer) bool { return c.finishAttach(l, a, request) }}
	case *wire.Load, *wire.Resume:
		r.reading = reading{mail.Visible, c.finishLoad}
	case *messages.Detach:
		r.reading = reading{mail.Detached, c.finishDetach}
	case *messages.ReadEvents:
		r.reading = fromDisk(request, c.fetchEvents)
	case *messages.GetBlob:
		r.reading = fromDisk(request, c.fetchBlob)
	case *messages.ReadPiece:
		r.reading = fromDisk(request, c.fetchPiece)
	case *messages.Export:
		r.reading = fromDisk(request, c.fetchExport)
	case *messages.Find:
		r.reading = fromDisk(request, c.fetchFound)
	case *messages.Complete:
		r.reading = reading{mail.Unchanged, func(l *link, a answer) bool { return c.queueCompletion(l, a, request) }}
	case *messages.GetChanges, *messages.ReadPatch, *messages.ReadHunks:
		r.reading = reading{mail.Unchanged, c.queueComparison}
	case *messages.ReadTranscript:
		r.reading = fromDisk(request, c.fetchTranscript)
		if request.Follow {
			r.reading.attachment = attachment(request.Visible, false)
		}
	default:
		c.finish(r, nil, rpcerr.Unrouted("connection", request))
		return
	}
	c.askChat(r, r.resolved.ID, &mail.Look{Then: r.reading.attachment})
}

func attachment(visible *bool, unattended bool) mail.Attachment {
	switch {
	case visible != nil && !*visible:
		return mail.Hidden
	case unattended:
		return mail.Unattended
	}
	return mail.Visible
}

// fromDisk is for a request whose reply a goroutine reads.
func fromDisk[Request any](request Request, fetch func(*link, answer, Request)) reading {
	return reading{mail.Unchanged, func(l *link, a answer) bool {
		fetch(l, a, request)
		return true
	}}
}

// detail is the answer to a [mail.Look].
func (a answer) detail() *messages.Detail {
	detail, _ := a.Result.(*messages.Detail)
	return detail
}

func (c *conn) finishInfo(l *link, a answer) bool {
	c.settle(l, a, a.detail())
	return true
}

func (c *conn) finishDetach(l *link, a answer) bool {
	l.view = nil
	c.settle(l, a, messages.Empty{})
	return true
}

func (c *conn) finishAttach(l *link, a answer, request *messages.Attach) bool {
	v := &view{kinds: request.Kinds, stream: request.EventStream, how: a.to.reading.attachment, replayFor: a.to.token}
	switch {
	case request.ReplayAfter == nil:
		l.view, l.cursor = v, a.AfterSeq
		c.fetchAttach(l, a, request)
	case !l.replays(a):
		l.view, l.cursor = v, min(*request.ReplayAfter, a.AfterSeq)
		return false
	default:
		c.settle(l, a, messages.Attached{Session: *a.detail(), Page: messages.Page{Events: []messages.Record{}, LastSeq: a.AfterSeq}})
	}
	return true
}

func (c *conn) finishLoad(l *link, a answer) bool {
	if !l.replays(a) {
		l.view, l.cursor = &view{how: mail.Visible, replayFor: a.to.token, replayTo: a.AfterSeq}, 0
		return false
	}
	c.settle(l, a, chat.Opened(a.detail()))
	return true
}

// replays reports whether the replay that a request asked for has begun.
func (l *link) replays(a answer) bool { return l.view != nil && l.view.replayFor == a.to.token }
