package term

import (
	"cmp"
	"os"
	"strings"

	xterm "golang.org/x/term"
)

// Terminal hands a stream that is one to a program that draws on it, at the start of a line.
func (s *Stream) Terminal() *os.File {
	s.console.Rest()
	s.EndLine()
	return s.terminal
}

// Height is the terminal's, or 24.
func (s *Stream) Height() int {
	_, height, _ := xterm.GetSize(int(s.terminal.Fd()))
	return cmp.Or(max(height, 0), 24)
}

// Paint cleans a line and gives it its styles.
func (s *Stream) Paint(line Spans) string {
	var out strings.Builder
	for _, span := range line {
		out.WriteString(s.paint(span.Style.Of(Line(span.Text))))
	}
	return out.String()
}

// KeepTitle has the terminal remember its title.
func (s *Stream) KeepTitle() { s.write("\x1b[22;0t") }

// RestoreTitle brings back the title that was kept.
func (s *Stream) RestoreTitle() { s.write("\x1b[23;0t") }
