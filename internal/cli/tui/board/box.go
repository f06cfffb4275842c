package board

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

func bold(style term.Style) term.Style {
	if style == term.Plain || style == term.Dim {
		return term.Bold
	}
	return term.Bold + ";" + style
}

// spread makes a clean line of exactly width columns, with fill between its two ends. The left one is cut first.
func spread(left, right term.Spans, width int, fill term.Span) term.Spans {
	right = right.Fit(width)
	room := width - right.Width()
	left = left.Fit(room)
	fill.Text = strings.Repeat(fill.Text, max(room-left.Width(), 0))
	return slices.Concat(left, term.Spans{fill}, right)
}

// box paints the lines of a frame, each exactly as wide as that is.
type box struct {
	out    *term.Stream
	width  int
	edge   term.Style
	border lipgloss.Border
	lines  []string
}

func (b *board) newBox(width int, focused bool) *box {
	x := &box{out: b.Out, width: width, edge: term.Dim, border: lipgloss.RoundedBorder()}
	if focused {
		x.edge = term.Cyan
	}
	return x
}

func (x *box) add(first string, inner term.Spans, last string) {
	x.lines = append(x.lines, x.out.Paint(slices.Concat(term.Spans{x.edge.Of(first)}, inner, term.Spans{x.edge.Of(last)})))
}

// rule is an edge with a label at each end. The right one shows only if both fit.
func (x *box) rule(first string, left, right term.Spans, last string) {
	line, space := term.Spans{x.edge.Of(x.border.Top)}, term.Spans{term.Plain.Of(" ")}
	if len(left) > 0 {
		left = slices.Concat(line, space, left.Fit(x.width-6), space)
	}
	if len(right) > 0 {
		right = slices.Concat(space, right.Fit(x.width), space, line)
	}
	if left.Width()+right.Width() > x.width-2 {
		right = nil
	}
	x.add(first, spread(left, right, x.width-2, line[0]), last)
}

func (x *box) top(left, right term.Spans) { x.rule(x.border.TopLeft, left, right, x.border.TopRight) }

func (x *box) divide(left, right term.Spans) {
	x.rule(x.border.MiddleLeft, left, right, x.border.MiddleRight)
}

func (x *box) bottom(left, right term.Spans) {
	x.rule(x.border.BottomLeft, left, right, x.border.BottomRight)
}

// body adds exactly height lines.
func (x *box) body(lines []term.Spans, height int) {
	for i := range height {
		var line term.Spans
		if i < len(lines) {
			line = lines[i]
		}
		x.add(x.border.Left, spread(line, nil, x.width-2, term.Plain.Of(" ")), x.border.Right)
	}
}

// inset keeps lines a column from the edge.
func inset(lines []term.Spans) []term.Spans {
	moved := make([]term.Spans, len(lines))
	for i, line := range lines {
		moved[i] = append(term.Spans{term.Plain.Of(" ")}, line...)
	}
	return moved
}
