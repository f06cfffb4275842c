package term

import (
	"cmp"
	"fmt"
	"strings"

	xterm "golang.org/x/term"
)

// Cursor is a place in some lines, counted from 0.
type Cursor struct{ Line, Column int }

// Screen adds lines to a raw terminal's scrollback, and keeps a live part below them up to date.
type Screen struct {
	stream *Stream
	// above holds the widths of the live lines above the cursor.
	above  []int
	column int
	last   string
	title  string
}

// Screen takes over a stream that is a terminal, until [Screen.Close].
func (s *Stream) Screen() *Screen {
	s.console.Rest()
	s.EndLine()
	s.write("\x1b[?2004h") // mark pasted text, so that its newlines send nothing
	s.write("\x1b[?1004h") // report the focus, as keys
	s.write("\x1b[22;0t")  // keep the title
	return &Screen{stream: s}
}

// Height is the terminal's, or 24.
func (s *Stream) Height() int {
	_, height, _ := xterm.GetSize(int(s.terminal.Fd()))
	return cmp.Or(max(height, 0), 24)
}

// Draw adds the finished lines and replaces the live ones, which must be fewer than the terminal's height.
func (s *Screen) Draw(finished, live []Spans, cursor Cursor) {
	columns := s.stream.Columns()
	var frame strings.Builder
	// A terminal that was made narrower has wrapped the live lines.
	up := s.column / columns
	for _, width := range s.above {
		up += max(width-1, 0)/columns + 1
	}
	frame.WriteString("\r" + move(up, 'A') + "\x1b[J")
	for _, line := range finished {
		frame.WriteString(s.paint(line) + "\r\n")
	}
	s.above, s.column = nil, cursor.Column
	for i, line := range live {
		line = line.Fit(columns - 1)
		if i < cursor.Line {
			s.above = append(s.above, line.Width())
		}
		if i > 0 {
			frame.WriteString("\r\n")
		}
		frame.WriteString(s.paint(line))
	}
	frame.WriteString("\r" + move(len(live)-1-cursor.Line, 'A') + move(cursor.Column, 'C'))
	if len(finished) > 0 || frame.String() != s.last {
		s.last = frame.String()
		s.stream.write("\x1b[?2026h" + s.last + "\x1b[?2026l") // shown at once, with no flicker
	}
}

// Entitle sets the terminal's title.
func (s *Screen) Entitle(title string) {
	if title != s.title {
		s.title = title
		s.stream.write("\x1b]0;" + Line(title) + "\x1b\\")
	}
}

// Ring sounds the bell.
func (s *Screen) Ring() { s.stream.write("\a") }

// Close removes the live lines, and brings the title back.
func (s *Screen) Close() {
	s.Draw(nil, nil, Cursor{})
	s.Entitle("") // for a terminal that has not kept it
	s.stream.write("\x1b[23;0t\x1b[?1004l\x1b[?2004l")
}

func (s *Screen) paint(line Spans) string {
	var out strings.Builder
	for _, span := range line {
		out.WriteString(s.stream.paint(span.Style.Of(Line(span.Text))))
	}
	return out.String()
}

func move(steps int, direction rune) string {
	if steps <= 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", steps, direction)
}
