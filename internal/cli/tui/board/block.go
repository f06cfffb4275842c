package board

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// Words longer than longText are drawn as they were written, in parts, so that a frame costs the same however long they grow.
	longText = 64 << 10
	partSize = 4 << 10

	hitStyle term.Style = "1;7;33"
)

// block is a row, or a part of a long one. It is drawn only when it comes on the screen.
type block struct {
	row  messages.Row
	part int
	// apart puts a blank line before it.
	apart bool

	drawn []term.Spans
	// width is that of drawn, and 0 if it has to be drawn anew.
	width int
}

// hit is a row in which a search has found a text.
type hit struct {
	seq  int64
	text string
	// reached is set once the screen has moved to the text.
	reached bool
}

func blocksOf(row messages.Row) (blocks []*block) {
	if len(row.Text) <= longText {
		return []*block{{row: row}}
	}
	for rest := row.Text; len(rest) > 0; {
		part := row
		part.Markdown, part.Text = nil, rest[:partEnd(rest)]
		if rest = rest[len(part.Text):]; rest != "" {
			part.Images, part.Cut = nil, false
		}
		blocks = append(blocks, &block{row: part, part: len(blocks)})
	}
	return blocks
}

func leastBlocks(row *messages.Row) int {
	if len(row.Text) <= longText {
		return 1
	}
	return len(row.Text) / partSize
}

// partEnd is after a line if it can be, or else after a word or a character.
func partEnd(text string) int {
	if len(text) <= partSize {
		return len(text)
	}
	for _, gap := range []byte("\n ") {
		if i := strings.LastIndexByte(text[:partSize], gap); i > 0 {
			return i + 1
		}
	}
	end := partSize
	for end > partSize-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}

func (b *block) setApart(apart bool) {
	if b.apart != apart {
		b.apart, b.width = apart, 0
	}
}

// lines each begin with a gutter, in which a hit is marked.
func (b *block) lines(width int, found hit) []term.Spans {
	if b.width == width {
		return b.drawn
	}
	b.drawn, b.width = nil, width
	isHit, gutter := b.row.Seq == found.seq, term.Plain.Of(" ")
	if b.apart {
		b.drawn = append(b.drawn, nil)
	}
	for _, line := range (draw.Pen{Width: max(width-2, 1), Whole: isHit}).Row(b.row) {
		if isHit {
			line, gutter = highlight(line, found.text), term.Yellow.Of("┃")
		}
		b.drawn = append(b.drawn, append(term.Spans{gutter}, line...))
	}
	return b.drawn
}

func highlight(line term.Spans, text string) (marked term.Spans) {
	for _, span := range line {
		for start, end := indexFold(span.Text, text); start < end; start, end = indexFold(span.Text, text) {
			marked = append(marked, span.Style.Of(span.Text[:start]), hitStyle.Of(span.Text[start:end]))
			span.Text = span.Text[end:]
		}
		marked = append(marked, span)
	}
	return marked
}

// indexFold finds text whatever its case. The range is empty if it is not there.
func indexFold(in, text string) (start, end int) {
	for start = range in {
		if end = start + len(text); end <= len(in) && strings.EqualFold(in[start:end], text) {
			return start, end
		}
	}
	return 0, 0
}

func isHighlighted(line term.Spans) bool {
	return slices.ContainsFunc(line, func(span term.Span) bool { return span.Style == hitStyle })
}
