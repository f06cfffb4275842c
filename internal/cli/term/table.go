package term

import (
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

const (
	gutter = 2
	// narrowest is how far a column is cut to make a table fit.
	narrowest = 12
)

// Table writes rows. A terminal gets the header, if any, and aligned columns, of which the last
// is cut to fit the screen. A pipe gets whole values between tabs, and no header.
func (s *Stream) Table(header []string, rows [][]Span) {
	if s.IsTerminal() && header != nil {
		rows = withHeader(header, rows)
	}
	s.align(rows, true)
}

func withHeader(header []string, rows [][]Span) [][]Span {
	titles := make([]Span, len(header))
	for i, title := range header {
		titles[i] = Dim.Of(title)
	}
	return slices.Insert(slices.Clone(rows), 0, titles)
}

// Fields writes rows like a [Stream.Table] with no header, but cuts nothing.
func (s *Stream) Fields(rows [][]Span) { s.align(rows, false) }

func (s *Stream) align(rows [][]Span, fit bool) {
	var out []Span
	for _, line := range s.layout(rows, fit) {
		out = append(append(out, line...), Span{Text: "\n"})
	}
	s.EndLine()
	s.Print(out...)
}

// layout turns rows of cells into lines.
func (s *Stream) layout(rows [][]Span, fit bool) (lines [][]Span) {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], uniseg.StringWidth(Line(cell.Text)))
		}
	}
	columns := s.Columns()
	for _, row := range rows {
		var out []Span
		left, gap := columns, ""
		for i, cell := range row {
			text := Line(cell.Text)
			if s.IsTerminal() && fit && i == len(widths)-1 {
				text = Fit(text, max(left, narrowest))
			}
			if text != "" || !s.IsTerminal() {
				out, gap = append(out, Span{Text: gap}, cell.Style.Of(text)), ""
			}
			if s.IsTerminal() {
				gap += strings.Repeat(" ", max(widths[i]-uniseg.StringWidth(text), 0)+gutter)
				left -= widths[i] + gutter
			} else {
				gap = "\t"
			}
		}
		lines = append(lines, out)
	}
	return lines
}
