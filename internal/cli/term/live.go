package term

import (
	"fmt"
	"strings"
)

// LiveTable draws a [Stream.Table] and a last line on a terminal, over the one it drew before.
// It is cut to the screen, since the cursor cannot go back to a line that has wrapped or scrolled away.
func (s *Stream) LiveTable(header []string, rows [][]Span, footer Span) {
	const others = 3 // the header, the footer and the cursor's line
	var hidden []Span
	if room := max(s.Height()-others, 1); len(rows) > room {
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
		for _, span := range Spans(line).Fit(columns) {
			frame.WriteString(s.paint(span))
		}
		frame.WriteString("\n")
	}
	s.console.Rest()
	s.EndLine()
	s.write(frame.String() + "\x1b[J")
	s.liveLines = len(lines)
}
