package search

import (
	"bufio"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// bufferSize fits a core's cache, and several of the longest needle.
const bufferSize = 128 << 10

// scanner looks through kept rows for one search, on one goroutine.
type scanner struct {
	// needle is empty if no row can hold it.
	needle needle
	since  int64
	limit  int
	in     *bufio.Reader
	found  messages.Searched
	// last is the oldest hit that is listed, once the list is full.
	last *messages.Hit
}

func newScanner(request *messages.Search) *scanner {
	s := &scanner{since: request.Since, limit: fleet.HitLimit(request), in: bufio.NewReaderSize(nil, bufferSize)}
	if !strings.Contains(request.Text, textEnd) {
		s.needle = newNeedle(rows.Folded(request.Text))
	}
	return s
}

// place is where a row is kept, and where in its text the needle first stands.
type place struct {
	frame
	offset int64
	start  int
}

// summed adds up what is read through it, and stops when the search does.
type summed struct {
	io.Reader
	stopped func() error
	sum     int64
}

func (s *summed) Read(p []byte) (int, error) {
	if err := s.stopped(); err != nil {
		return 0, err
	}
	n, err := s.Reader.Read(p)
	s.sum = sum(s.sum, p[:n])
	return n, err
}

// scan adds the hits among some of a chat's rows, unless those do not have the sum that is wanted.
func (s *scanner) scan(ctx context.Context, chat *messages.Summary, kept *io.SectionReader, wanted int64) error {
	source := &summed{Reader: kept, stopped: ctx.Err}
	s.in.Reset(source)
	hitAt := func(p place) messages.Hit {
		return messages.Hit{SessionID: chat.SessionID, Name: chat.Name, Cwd: chat.Cwd, Archived: chat.Archived, At: p.at, Match: messages.Match{Seq: p.seq}}
	}
	var places []place
	keepNewest := func() {
		slices.SortFunc(places, func(a, b place) int { return fleet.NewerHit(hitAt(a), hitAt(b)) })
		places = places[:min(len(places), s.limit)]
	}
	total := 0
	for offset := int64(0); offset < kept.Size(); {
		p, err := s.row()
		if err != nil {
			return errSpoilt
		}
		p.offset, offset = offset, offset+p.size()
		if p.start < 0 {
			continue
		}
		total++
		if s.last != nil && (p.at < s.last.At || fleet.NewerHit(hitAt(p), *s.last) > 0) {
			continue
		}
		if places = append(places, p); len(places) > 2*s.limit {
			keepNewest()
		}
	}
	if source.sum != wanted {
		return errSpoilt
	}
	keepNewest()
	hits := make([]messages.Hit, len(places))
	for i, p := range places {
		match, err := s.cut(kept, p)
		if err != nil {
			return errSpoilt
		}
		hits[i] = hitAt(p)
		hits[i].Match = match
	}
	s.add(hits, total)
	return nil
}

// row reads the next row. Its start is negative unless it is a hit.
func (s *scanner) row() (place, error) {
	data, err := s.in.Peek(frameSize)
	if err != nil {
		return place{}, err
	}
	p := place{frame: readFrame(data), start: -1}
	if _, err := s.in.Discard(frameSize + p.kind); err != nil {
		return p, err
	}
	left, size := p.text, len(s.needle.text)
	for size > 0 && left >= size && p.at >= s.since {
		window, err := s.in.Peek(min(left, max(s.in.Buffered(), 2*size)))
		if err != nil {
			return p, err
		}
		if i := s.needle.index(window); i >= 0 {
			p.start = p.text - left + i
			break
		}
		passed, _ := s.in.Discard(len(window) - size + 1)
		left -= passed
	}
	_, err = s.in.Discard(left + p.capitals)
	return p, err
}

// cut reads the text around a hit.
func (s *scanner) cut(kept io.ReaderAt, p place) (messages.Match, error) {
	text, end := p.offset+frameSize+int64(p.kind), p.start+len(s.needle.text)
	from := max(p.start-margin, 0)
	var failed error
	read := func(offset int64, size int) []byte {
		part := make([]byte, size)
		if n, err := kept.ReadAt(part, offset); n < size {
			failed = err
		}
		return part
	}
	match := excerpt(read(text+int64(from), min(end+margin, p.text)-from), from, p.start, end, read(text+int64(p.text), p.capitals))
	match.Seq, match.Kind = p.seq, string(read(p.offset+frameSize, p.kind))
	return match, failed
}

// add sorts only now and then, so that a long list stays cheap.
func (s *scanner) add(hits []messages.Hit, total int) {
	s.found.Matches, s.found.Total = append(s.found.Matches, hits...), s.found.Total+total
	if len(s.found.Matches) > s.limit+s.limit/4 {
		slices.SortFunc(s.found.Matches, fleet.NewerHit)
		s.found.Matches = s.found.Matches[:s.limit]
		s.last = new(s.found.Matches[s.limit-1])
	}
}
