package rows

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	defaultRows = 100
	pageBytes   = 1 << 20
	// Past readBytes or readRecords of the log, a page makes do with the rows it has.
	readBytes, readRecords = 4 << 20, 2 * stretch
	// The first read of a log is small, and each further one twice as large.
	firstRead = 64 << 10
)

// Log is a chat's log up to the record LastSeq.
type Log struct {
	// Read is [eventlog.ReadPage] on its file.
	Read func(record.Query) (records []messages.Record, hasMore bool, err error)
	// Scan is [eventlog.Scan] on it. Only [Log.Find] needs it.
	Scan    func(lastSeq int64, visitor record.Visitor) error
	LastSeq int64
	Context transcript.Context
}

// Page is some rows, and what it takes to keep them current. Its Session is left to the caller.
type Page struct {
	messages.Transcript
	fold *fold
}

// Page reads the rows that a request asks for.
func (l Log) Page(request messages.ReadTranscript) (*Page, error) {
	after, before, limit := int64(0), l.LastSeq+1, cmp.Or(request.Limit, defaultRows)
	if request.AfterSeq != nil {
		after = min(max(*request.AfterSeq, 0), l.LastSeq)
	}
	if request.BeforeSeq != nil {
		before = min(max(*request.BeforeSeq, 1), before)
	}
	forward := request.AfterSeq != nil && request.BeforeSeq == nil
	var first *fold
	for {
		g := &gathering{log: l, limit: limit}
		var err error
		if forward {
			err = g.after(after)
		} else {
			err = g.before(after, before)
		}
		if err != nil {
			return nil, err
		}
		page := g.draw(forward, request.Whole)
		// Rows that are blank so far belong to the page too, since they may yet fill.
		first = cmp.Or(first, g.fold)
		first.adopt(g.fold)
		page.fold = first
		// An empty page would leave its reader no place to go on from.
		switch {
		case len(page.Rows) > 0 || len(g.entries) == 0:
			return page, nil
		case forward:
			after = g.entries[len(g.entries)-1].row.Seq
		default:
			before = g.entries[0].row.Seq
		}
	}
}

// gathering is the making of one page.
type gathering struct {
	log          Log
	limit        int
	fold         *fold
	entries      []*entry
	older, newer bool
}

// back folds the records before a seq, starting ever earlier until that is enough.
func (g *gathering) back(before int64, enough func(bytes int) bool) error {
	var records []messages.Record
	for size, bytes, from := firstRead, 0, before; ; size = max(2*size, bytes) {
		batch, more, err := g.log.Read(record.Query{Before: from, Newest: true, MaxBytes: size})
		if err != nil {
			return err
		}
		for i := range batch {
			bytes += len(batch[i].Msg)
		}
		records = append(batch, records...)
		g.fold, g.entries, g.older = newFold(0), nil, more
		if more {
			from = records[0].Seq
			g.fold.certain = certainFrom(from)
		}
		g.fold.began = func(e *entry) {
			if e.row.Seq >= g.fold.certain {
				g.entries = append(g.entries, e)
			}
		}
		for i := range records {
			g.fold.add(&records[i])
		}
		if !more || enough(bytes) {
			return nil
		}
	}
}

// ahead folds the records after a seq, for as long as more says so.
func (l Log) ahead(f *fold, after int64, more func(bytes int) bool) error {
	for size, bytes := firstRead, 0; after < l.LastSeq && more(bytes); size = min(2*size, pageBytes) {
		batch, hasMore, err := l.Read(record.Query{After: after, Before: l.LastSeq + 1, MaxBytes: size})
		for i := range batch {
			f.add(&batch[i])
			after, bytes = batch[i].Seq, bytes+len(batch[i].Msg)
		}
		if !hasMore {
			return err
		}
	}
	return nil
}

// full says whether the rows up to a seq are enough, now that bytes have been read.
func (g *gathering) full(upTo int64, bytes int) bool {
	return len(g.entries) >= g.limit || len(g.entries) > 0 && (bytes >= readBytes || upTo-g.entries[0].row.Seq >= readRecords)
}

func (g *gathering) unfinished() bool {
	return !g.newer || slices.ContainsFunc(g.entries, func(e *entry) bool { return e.open })
}

func (g *gathering) before(after, before int64) error {
	if err := g.back(before, func(bytes int) bool { return g.full(before, bytes) || g.fold.certain <= after }); err != nil {
		return err
	}
	for len(g.entries) > g.limit || len(g.entries) > 0 && g.entries[0].row.Seq <= after {
		g.entries, g.older = g.entries[1:], true
	}
	g.fold.began = func(*entry) { g.newer = true }
	return g.log.ahead(g.fold, before-1, func(int) bool { return g.unfinished() })
}

func (g *gathering) after(after int64) error {
	if err := g.back(after+1, func(int) bool { return g.fold.certain <= after+1 }); err != nil {
		return err
	}
	g.older, g.entries = g.older || len(g.entries) > 0, nil
	read := 0
	g.fold.began = func(e *entry) {
		if g.newer = g.newer || g.full(e.row.Seq, read); !g.newer {
			g.entries = append(g.entries, e)
		}
	}
	return g.log.ahead(g.fold, after, func(bytes int) bool {
		read = bytes
		return g.unfinished()
	})
}

// draw starts at the end that was asked for, and stops when the page is heavy enough.
func (g *gathering) draw(forward, whole bool) *Page {
	page := &Page{}
	page.Rows, page.HasOlder, page.HasNewer, page.LastSeq = []messages.Row{}, g.older, g.newer, g.log.LastSeq
	order, more := slices.Backward(g.entries), &page.HasOlder
	if forward {
		order, more = slices.All(g.entries), &page.HasNewer
	}
	bytes := 0
	for _, e := range order {
		if row, ok := e.draw(g.log.Context, whole); ok {
			if bytes += size(&row); bytes > pageBytes && len(page.Rows) > 0 {
				*more = true
				break
			}
			page.Rows = append(page.Rows, row)
		}
		e.shown = true
	}
	if !forward {
		slices.Reverse(page.Rows)
	}
	return page
}
