package board

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/panel"
)

const (
	// The list of keys has columns of keysWidth, of which labelWidth is for the key itself.
	keysWidth  = 38
	labelWidth = 10
)

func (b *board) showKeys() { b.panel = panel.Text(b.host(), "Keys", b.keyLines) }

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
