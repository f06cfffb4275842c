package board

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// A sheet keeps this much of a chat, and besides that what is near the screen.
const (
	maxRows  = 500
	maxBytes = 4 << 20
)

// kept is a row of a sheet.
type kept struct {
	messages.Row
	weight int
	blocks []*block
}

// sheet is an unbroken stretch of a chat's rows, of bounded size, which moves as the person scrolls.
type sheet struct {
	rows               []*kept
	hasOlder, hasNewer bool
	// loaded is set once a page has come.
	loaded bool
	// lastSeq is the last record that was heard of, and stale is set while the rows lack some before it.
	lastSeq int64
	stale   bool
	// reading is the page that is on its way, and meanwhile the changes that it may lack.
	reading   *messages.ReadTranscript
	meanwhile []*messages.RowsChanged
	// failure is why the last page did not come. None is asked for until the person scrolls again.
	failure error

	scroller
}

// load takes the newest rows. A person who reads further up stays there, and those rows are read again if they may have changed.
func (s *sheet) load(page *messages.Transcript) {
	missed := page.LastSeq > s.lastSeq
	s.lastSeq, s.loaded, s.failure = page.LastSeq, true, nil
	switch {
	case s.anchor == nil || s.anchor.seq == askSeq:
		s.rows, s.hasOlder, s.hasNewer, s.stale, s.reading, s.meanwhile = nil, page.HasOlder, false, false, nil, nil
		s.add(page.Rows)
	case missed && len(s.rows) > 0:
		s.hasNewer, s.stale, s.reading, s.meanwhile = true, true, nil, nil
	}
}

func (s *sheet) change(changed *messages.RowsChanged) {
	s.lastSeq = max(s.lastSeq, changed.LastSeq)
	if s.reading != nil {
		s.meanwhile = append(s.meanwhile, changed)
	}
	s.rows = slices.DeleteFunc(s.rows, func(row *kept) bool { return slices.Contains(changed.Removed, row.Seq) })
	for _, row := range changed.Rows {
		if i, found := s.find(row.Seq); found || (i > 0 || !s.hasOlder) && (i < len(s.rows) || !s.hasNewer) {
			s.put(row)
		}
	}
	s.trim()
}

// add takes the rows of a page, but for a hit, which has been read whole.
func (s *sheet) add(rows []messages.Row) {
	for _, row := range rows {
		if _, found := s.find(row.Seq); !found || row.Seq != s.hit.seq {
			s.put(row)
		}
	}
	s.loaded, s.failure = true, nil
	s.trim()
}

func (s *sheet) find(seq int64) (int, bool) {
	return slices.BinarySearchFunc(s.rows, seq, func(row *kept, seq int64) int { return cmp.Compare(row.Seq, seq) })
}

func (s *sheet) put(row messages.Row) {
	next := &kept{Row: row, weight: jsonx.Weigh(&row)}
	if i, found := s.find(row.Seq); found {
		s.rows[i] = next
	} else {
		s.rows = slices.Insert(s.rows, i, next)
	}
}

// trim drops rows at the end that is further from the screen, but none that [sheet.next] would read again at once.
func (s *sheet) trim() {
	s.blocks = nil
	bytes, starts := 0, make([]int, len(s.rows)+1) // in blocks, at the least
	for i, row := range s.rows {
		bytes, starts[i+1] = bytes+row.weight, starts[i]+leastBlocks(&row.Row)
	}
	first, at, end := 0, len(s.rows), len(s.rows)
	if s.anchor != nil {
		at, _ = s.find(s.anchor.seq)
	}
	for end-first > maxRows || bytes > maxBytes {
		above, below := starts[at]-starts[first+1], starts[end-1]-starts[min(at+1, end)]
		if max(above, below) < s.height+2*lookAhead {
			break
		}
		if above >= below {
			bytes, first, s.hasOlder = bytes-s.rows[first].weight, first+1, true
		} else {
			bytes, end, s.hasNewer = bytes-s.rows[end-1].weight, end-1, true
		}
	}
	s.rows = slices.Delete(slices.Delete(s.rows, end, len(s.rows)), 0, first)
}

// open moves the sheet to a row in which a text was found.
func (s *sheet) open(seq int64, text string) {
	*s = sheet{loaded: s.loaded, lastSeq: s.lastSeq, hasOlder: true, hasNewer: true, scroller: scroller{anchor: &anchor{seq: seq}, hit: hit{seq: seq, text: text}}}
}

// next is the page that the screen needs now, or nil. Its outcome must be given to [sheet.take].
func (s *sheet) next() *messages.ReadTranscript {
	switch {
	case s.reading != nil, s.failure != nil, !s.loaded:
		return nil
	case s.hasNewer && s.anchor == nil:
		s.reading = &messages.ReadTranscript{}
	case len(s.rows) == 0 && s.anchor != nil:
		s.reading = &messages.ReadTranscript{AfterSeq: new(s.anchor.seq - 1), Limit: 1, Whole: true}
	case len(s.rows) == 0:
	case s.stale:
		s.reading = &messages.ReadTranscript{AfterSeq: new(s.anchor.seq - 1)}
	case s.hasNewer && s.nearEnd:
		s.reading = &messages.ReadTranscript{AfterSeq: new(s.rows[len(s.rows)-1].Seq)}
	case s.hasOlder && s.nearStart:
		s.reading = &messages.ReadTranscript{BeforeSeq: new(s.rows[0].Seq)}
	}
	return s.reading
}

func (s *sheet) take(request *messages.ReadTranscript, page *messages.Transcript, err error) {
	if s.reading != request {
		return
	}
	meanwhile, empty := s.meanwhile, len(s.rows) == 0
	s.reading, s.meanwhile = nil, nil
	switch {
	case err != nil:
		s.failure = err
		return
	case request.AfterSeq == nil && request.BeforeSeq == nil, empty, s.stale:
		s.rows = slices.DeleteFunc(s.rows, func(row *kept) bool {
			return row.Seq != s.hit.seq || !slices.ContainsFunc(page.Rows, func(read messages.Row) bool { return read.Seq == row.Seq })
		})
		s.hasOlder, s.hasNewer, s.stale = page.HasOlder, page.HasNewer, false
		if len(page.Rows) == 0 && s.anchor != nil { // its row is gone
			s.anchor, s.hasNewer = nil, true
		}
	case request.BeforeSeq != nil && *request.BeforeSeq == s.rows[0].Seq:
		s.hasOlder = page.HasOlder && len(page.Rows) > 0
	case request.AfterSeq != nil && *request.AfterSeq == s.rows[len(s.rows)-1].Seq:
		s.hasNewer = page.HasNewer && len(page.Rows) > 0
	default: // the sheet has moved on, and this page would leave a gap
		return
	}
	s.add(page.Rows)
	for _, changed := range meanwhile {
		if changed.LastSeq > page.LastSeq {
			s.change(changed)
		}
	}
}
