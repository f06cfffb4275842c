package board

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

const (
	pageStep = 3
	// The list of keys has columns of keysWidth, of which labelWidth is for the key itself.
	keysWidth  = 38
	labelWidth = 10
)

// page is a text that has the screen until it is closed.
type page struct {
	title string
	lines func(width int) []term.Spans
	// from had the focus before.
	from      focus
	top       int
	overflows bool
}

func textPage(title string, text []string) page {
	return page{title: title, lines: func(width int) (lines []term.Spans) {
		for _, line := range text {
			lines = append(lines, term.Wrap(width, term.Plain.Of(line))...)
		}
		return lines
	}}
}

func (b *board) show(p page) {
	p.from = b.focus
	b.page, b.focus = p, onPage
}

func (b *board) closePage() { b.focus = b.page.from }

func (p *page) draw(width, height int) []term.Spans {
	lines := p.lines(width)
	p.top, p.overflows = max(min(p.top, len(lines)-height), 0), len(lines) > height
	return lines[p.top:]
}

func (b *board) showKeys() { b.show(page{title: "Keys", lines: b.keyLines}) }

func (b *board) keyLines(width int) []term.Spans {
	signs := []term.Spans{{term.Bold.Of("Signs")}, nil, nil}
	for i, sign := range legend {
		line := &signs[1+2*i/len(legend)]
		*line = append(*line, sign.sign, term.Plain.Of(" "+sign.meaning+"  "))
	}
	gap := []term.Spans{nil}
	left, right := slices.Concat(b.keysOf(ofList), gap, signs), slices.Concat(b.keysOf(ofChat), gap, b.keysOf(ofDraft))
	if width < 2*keysWidth {
		return slices.Concat(left, gap, right)
	}
	lines := make([]term.Spans, max(len(left), len(right)))
	copy(lines, left)
	for i, line := range right {
		lines[i] = append(spread(lines[i], nil, min(width/2, keysWidth+8), term.Plain.Of(" ")), line...)
	}
	return lines
}

func (b *board) keysOf(part string) []term.Spans {
	lines := []term.Spans{{term.Bold.Of(part)}}
	for _, k := range b.keys {
		if k.part == part {
			label := spread(term.Spans{term.Cyan.Of(k.Help().Key)}, nil, labelWidth, term.Plain.Of(" "))
			lines = append(lines, append(label, term.Plain.Of(k.meaning)))
		}
	}
	return lines
}
