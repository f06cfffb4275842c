package conn

import (
	"cmp"
	"errors"
	"io/fs"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// The sizes of a page of records.
const (
	attachLimit  = 2000
	eventsLimit  = 5000
	pageBytes    = 1 << 20
	maxPageBytes = 4 << 20
)

const maxReads = 4

// fetched is what a goroutine has read from the disk and encoded, so that neither the chat nor the connection waits for it.
type fetched struct {
	mail.Quiet
	link  *link
	lines []byte
	// The lines hold the records up to cursor, or the reply to request.
	cursor  int64
	request *request
	// follow replaces the view of a link that still has one.
	follow *view
}

// fetch holds up its link, and no other, until there has been room to read.
func (c *conn) fetch(l *link, read func(*fetched)) {
	l.fetching = true
	done, report := &fetched{link: l}, supervision.Mailer(c.ctx)
	c.unstarted = append(c.unstarted, func() {
		read(done)
		report(done)
	})
}

func (c *conn) startFetches() {
	for len(c.unstarted) > 0 && c.fetches < maxReads && c.out.Backlog()+c.fetches*pageBytes < maxBacklog {
		c.fetches++
		routine.Go(supervision.Mailer(c.ctx), c.unstarted[0])
		c.unstarted[0], c.unstarted = nil, c.unstarted[1:]
	}
}

func (c *conn) fetched(done *fetched) {
	l := done.link
	c.fetches--
	l.fetching, l.cursor = false, max(l.cursor, done.cursor)
	c.out.Buffer = append(c.out.Buffer, done.lines...)
	if done.follow != nil && l.view != nil {
		l.view = done.follow
	}
	if done.request != nil {
		l.open--
		c.close(done.request.token)
	}
	c.advance(l)
}

func (c *conn) fetchReply(l *link, r *request, read func() (any, *messages.Error)) {
	id := r.ID
	c.fetch(l, func(done *fetched) {
		done.request = r
		if id != nil {
			result, err := read()
			done.lines = wire.AppendReply(nil, id, result, err)
		}
	})
}

func (c *conn) fetchAttach(l *link, a answer, request *messages.Attach) {
	detail := a.detail()
	read := c.pager(l.id, &request.Paging, a.AfterSeq, attachLimit, true)
	c.fetchReply(l, a.to, func() (any, *messages.Error) {
		page, err := read()
		return messages.Attached{Session: *detail, Page: page}, err
	})
}

func (c *conn) fetchEvents(l *link, a answer, request *messages.ReadEvents) {
	read := c.pager(l.id, &request.Paging, a.AfterSeq, eventsLimit, false)
	c.fetchReply(l, a.to, func() (any, *messages.Error) {
		if after := request.AfterSeq; after != nil && *after > a.AfterSeq {
			return nil, rpcerr.With(rpcerr.Params("cursor_future", "cursor_future: afterSeq %d is past the last record, %d", *after, a.AfterSeq),
				jsonx.Object{"lastSeq": a.AfterSeq})
		}
		return read()
	})
}

// pager returns the function that reads a page of the log up to lastSeq.
func (c *conn) pager(id string, p *messages.Paging, lastSeq int64, limit int, newest bool) func() (messages.Page, *messages.Error) {
	path := c.setup.Store.Chat(id).LogPath()
	query := record.Query{
		SessionID: id, Before: lastSeq + 1, Newest: newest, Kinds: p.Kinds,
		Limit: cmp.Or(p.Limit, limit), MaxBytes: min(cmp.Or(p.MaxBytes, pageBytes), maxPageBytes),
	}
	if p.AfterSeq != nil {
		query.After, query.Newest = *p.AfterSeq, false
	}
	if p.BeforeSeq != nil {
		query.Before, query.Newest = max(min(*p.BeforeSeq, query.Before), 1), true
	}
	return func() (messages.Page, *messages.Error) {
		records, more, err := eventlog.ReadPage(path, query)
		if err != nil {
			return messages.Page{}, rpcerr.Storage(err)
		}
		return messages.Page{Events: append([]messages.Record{}, records...), HasMore: more, LastSeq: lastSeq}, nil
	}
}

// blobs returns the function that reads a prompt's attachment, or a picture in the log.
func (c *conn) blobs(l *link, a answer) func(id string) (messages.Blob, error) {
	folder := c.setup.Store.Chat(l.id)
	log, _ := c.rowLog(l, a)
	return func(id string) (messages.Blob, error) {
		blob, err := folder.Blob(id)
		if errors.Is(err, fs.ErrNotExist) {
			return log.Picture(id)
		}
		return blob, err
	}
}

func (c *conn) fetchBlob(l *link, a answer, request *messages.GetBlob) {
	read := c.blobs(l, a)
	c.fetchReply(l, a.to, func() (any, *messages.Error) {
		blob, err := read(request.ID)
		if errors.Is(err, rows.ErrNoPicture) {
			return nil, rpcerr.New(messages.CodeNotFound, "blob_not_found", "the chat has no blob %q", request.ID)
		}
		if err != nil {
			return nil, rpcerr.Storage(err)
		}
		return blob, nil
	})
}
