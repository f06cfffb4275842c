package rows

import (
	"cmp"
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Live keeps a client's rows current. It holds only those that are open or have yet to be sent.
type Live struct {
	Context transcript.Context
	fold    *fold
	changed map[*entry]bool
	detail  bool
	lastSeq int64
	// added counts the bytes of the records behind the changes.
	added int
}

// Follow goes on from the newest page.
func Follow(newest *Page, ctx transcript.Context) *Live {
	l := &Live{Context: ctx, fold: newest.fold, changed: map[*entry]bool{}, lastSeq: newest.LastSeq}
	l.fold.began = func(e *entry) { e.shown = true }
	l.fold.changed = func(e *entry) {
		if e.shown {
			l.changed[e] = true
		}
	}
	return l
}

// Adopt takes on the open rows of another page that the client has read, up to the same record.
func (l *Live) Adopt(page *Page) { l.fold.adopt(page.fold) }

func (f *fold) adopt(other *fold) {
	for k, e := range other.open {
		if e.shown {
			f.open[k] = e
		}
	}
	for ours, theirs := range map[*speech]speech{&f.own: other.own, &f.others: other.others} {
		if theirs.entry != nil && theirs.shown {
			*ours = theirs
		}
	}
}

// Add takes the chat's next record.
func (l *Live) Add(r *messages.Record) {
	if name, renamed := l.fold.add(r).Fact.(transcript.Renamed); renamed {
		l.Context.Names = []string{string(name)}
	}
	l.lastSeq, l.detail = r.Seq, l.detail || record.Detail.Has(r.Dir, r.Kind)
	if l.Pending() {
		l.added += len(r.Msg)
	}
}

// Pending says whether there is anything to [Live.Take].
func (l *Live) Pending() bool { return l.detail || len(l.changed) > 0 }

// Full says that a page's worth has gathered, which should be taken before more is added.
func (l *Live) Full() bool { return l.added >= pageBytes }

// Take gives what has changed, up to about a page of it. Its SessionID is left to the caller.
func (l *Live) Take() messages.RowsChanged {
	news := messages.RowsChanged{Rows: []messages.Row{}, DetailChanged: l.detail, LastSeq: l.lastSeq}
	bytes := 0
	for _, e := range slices.SortedFunc(maps.Keys(l.changed), func(a, b *entry) int { return cmp.Compare(a.row.Seq, b.row.Seq) }) {
		if bytes >= pageBytes {
			return news
		}
		delete(l.changed, e)
		if row, ok := e.draw(l.Context, false); ok {
			news.Rows, bytes = append(news.Rows, row), bytes+jsonx.Weigh(&row)
		} else if e.removed {
			news.Removed = append(news.Removed, row.Seq)
		}
	}
	l.changed, l.detail, l.added = map[*entry]bool{}, false, 0
	return news
}

// Empty stands in for a newest page that could not be read, so that later rows still come.
func Empty(lastSeq int64) *Page {
	return &Page{Transcript: messages.Transcript{LastSeq: lastSeq}, fold: newFold(0)}
}
