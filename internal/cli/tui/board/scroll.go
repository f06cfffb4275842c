package board

import (
	"cmp"
	"math"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/talk"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/rows"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// lookAhead is how many blocks from a sheet's end the screen is when the next page is read.
	lookAhead = 5
	// askSeq stands for the row of the request that waits, which comes after all others.
	askSeq = math.MaxInt64
	// hitContext is how many lines show above a hit.
	hitContext = 3
)

// scroller is the part of a sheet that knows what is on the screen.
type scroller struct {
	// anchor is the first line on the screen, and nil while that follows the chat's end.
	anchor *anchor
	hit    hit
	// ask is the block of the request askID, or nil.
	ask   *block
	askID string
	// blocks are all that can be shown, in order, and nil after a change.
	blocks []*block

	// Of the last frame: its size, what it showed, and whether there was more below.
	width, height              int
	nearStart, nearEnd         bool
	askInSight, hasMoreBeneath bool
}

// anchor names a line in a way that outlasts changes of the rows.
type anchor struct {
	seq        int64
	part, line int
}

// place is a line of the blocks as they are now.
type place struct{ block, line int }

func (p place) before(q place) bool { return cmp.Or(p.block-q.block, p.line-q.line) < 0 }

// setAsk puts the oldest of the waiting requests at the end, where it is seen however old its row is.
func (s *sheet) setAsk(pending []messages.PendingPermission) {
	id := ""
	if len(pending) > 0 {
		id = pending[0].PermissionID
	}
	if id == s.askID {
		return
	}
	s.ask, s.askID, s.blocks = nil, id, nil
	if id != "" {
		s.ask = &block{row: rows.Asked(pending[0]), apart: true}
		s.ask.row.Seq = askSeq
	}
	if s.anchor != nil && s.anchor.seq == askSeq {
		s.anchor = nil
	}
}

// arrange lists the blocks, with the unread steers after the other rows.
func (s *sheet) arrange() {
	if s.blocks != nil {
		return
	}
	var last messages.Row
	for _, unread := range []bool{false, true} {
		for _, row := range s.rows {
			if talk.IsUnread(row.Row) != unread || row.Permission != nil && row.Permission.Outcome == "pending" {
				continue
			}
			if row.blocks == nil {
				row.blocks = blocksOf(row.Row)
			}
			row.blocks[0].setApart(draw.Apart(last, row.Row))
			s.blocks, last = append(s.blocks, row.blocks...), row.Row
		}
	}
	if s.ask != nil && !s.hasNewer {
		s.blocks = append(s.blocks, s.ask)
	}
}

func (s *sheet) linesOf(i int) []term.Spans { return s.blocks[i].lines(s.width, s.hit) }

// move goes some lines up or down, as far as there are any.
func (s *sheet) move(p place, by int) place {
	for p.line += by; p.line < 0; p.line += len(s.linesOf(p.block)) {
		p.block--
		if p.block < 0 {
			return place{}
		}
	}
	for p.block < len(s.blocks) && p.line >= len(s.linesOf(p.block)) {
		p = place{p.block + 1, p.line - len(s.linesOf(p.block))}
	}
	return p
}

// bottom is the top of a screen that ends with the last line.
func (s *sheet) bottom() place { return s.move(place{block: len(s.blocks)}, -s.height) }

// rest is the top of a screen that follows the chat. A request too tall for it shows from its start.
func (s *sheet) rest() place {
	top, last := s.bottom(), len(s.blocks)-1
	if last >= 0 && s.blocks[last] == s.ask && top.block == last {
		top.line = min(top.line, 1)
	}
	return top
}

func (s *sheet) top() place {
	if s.anchor == nil {
		return s.rest()
	}
	i := slices.IndexFunc(s.blocks, func(b *block) bool { return b.row.Seq == s.anchor.seq && b.part == s.anchor.part })
	if i < 0 { // its row has gone
		i = slices.IndexFunc(s.blocks, func(b *block) bool { return b.row.Seq >= s.anchor.seq })
	}
	if i < 0 {
		return s.bottom()
	}
	top := place{i, min(s.anchor.line, max(len(s.linesOf(i))-1, 0))}
	if s.move(top, s.height-1).block == len(s.blocks) && !s.hasNewer {
		return s.bottom()
	}
	return top
}

func (s *sheet) stayAt(p place) {
	if p.block < len(s.blocks) {
		b := s.blocks[p.block]
		s.anchor = &anchor{b.row.Seq, b.part, p.line}
	}
}

// scroll moves the screen by some lines. At the end it follows the chat again.
func (s *sheet) scroll(by int) {
	s.failure = nil
	if s.width == 0 {
		return
	}
	s.arrange()
	top, bottom := s.move(s.top(), by), s.bottom()
	if bottom.before(top) {
		top = bottom
	}
	s.stayAt(top)
	if top == s.rest() && !s.hasNewer {
		s.anchor = nil
	}
}

func (s *sheet) toEnd() { s.anchor, s.failure = nil, nil }

// reachHit moves to the first line with the text, once there are rows above it.
func (s *sheet) reachHit() {
	first := slices.IndexFunc(s.blocks, func(b *block) bool { return b.row.Seq == s.hit.seq })
	if s.hit.reached || first < 0 || s.anchor == nil {
		return
	}
	found := place{block: first}
	for i := first; i < len(s.blocks) && s.blocks[i].row.Seq == s.hit.seq; i++ {
		if line := slices.IndexFunc(s.linesOf(i), isHighlighted); line >= 0 {
			found = place{i, line}
			break
		}
	}
	s.stayAt(s.move(found, -min(hitContext, s.height/3)))
	s.hit.reached = first > 0 || !s.hasOlder
}

// draw draws the lines that fit, and notes what they were.
func (s *sheet) draw(width, height int) (lines []term.Spans) {
	s.width, s.height, s.askInSight = width, height, false
	if width < 1 || height < 1 {
		return nil
	}
	s.arrange()
	s.reachHit()
	top := s.top()
	i, left := top.block, 0
	for from := top.line; i < len(s.blocks) && len(lines) < height; i, from = i+1, 0 {
		drawn := s.linesOf(i)
		to := min(len(drawn), from+height-len(lines))
		lines, left = append(lines, drawn[from:to]...), len(drawn)-to
		s.askInSight = s.blocks[i] == s.ask && to > 1 && (left == 0 || i == top.block)
	}
	s.nearStart, s.nearEnd = top.block < lookAhead, i > len(s.blocks)-lookAhead
	s.hasMoreBeneath = left > 0 || i < len(s.blocks) || s.hasNewer
	return lines
}
