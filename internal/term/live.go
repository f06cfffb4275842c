package term

import (
	"fmt"
	"strings"

	"github.com/rivo/uniseg"
	xterm "golang.org/x/term"
)

// LiveTable draws a [Stream.Table] and a last line on a terminal, over the one it drew before.
// It is cut to the screen, since the cursor cannot go back to a line that has wrapped or scrolled away.
func (s *Stream) LiveTable(header []string, rows [][]Span, footer Span) {
	_, height, _ := xterm.GetSize(int(s.terminal.Fd()))
	if height <= 0 {
		height = 24
	}
	const others = 3 // the header, the footer and the cursor's line
	var hidden []Span
	if room := max(height-others, 1); len(rows) > room {
		hidden, rows = []Span{Dim.Of(fmt.Sprintf("and %d more", len(rows)-room+1))}, rows[:room-1]
	}
	lines := s.layout(withHeader(header, rows), true)
	if hidden != nil {
		lines = append(lines, hidden)
	}
	lines = append(lines, []Span{footer})

	var frame strings.Builder
	if s.liveLines > 0 {
		fmt.Fprintf(&frame, "\r\x1b[%dA", s.liveLines)
	}
	columns := s.Columns()
	for _, line := range lines {
		frame.WriteString("\x1b[K")
		left := columns
		for _, span := range line {
			if left > 0 && span.Text != "" {
				span.Text = Fit(Line(span.Text), left)
				left -= uniseg.StringWidth(span.Text)
				frame.WriteString(s.paint(span))
			}
		}
		frame.WriteString("\n")
	}
	s.console.Rest()
	s.EndLine()
	s.write(frame.String() + "\x1b[J")
	s.liveLines = len(lines)
}
