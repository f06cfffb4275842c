package term

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	xterm "golang.org/x/term"
)

// Style is a colour or weight.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Italic Style = "3"
	Struck Style = "9"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Span is text in one style.
type Span struct {
	Text  string
	Style Style
}

// Of gives text the style.
func (s Style) Of(text string) Span { return Span{text, s} }

// Console is a command's standard output and error, which may share one screen.
// It is not safe for concurrent use.
type Console struct {
	Out, Err *Stream

	spinning bool
	frame    int
}

// Stream is standard output or standard error.
type Stream struct {
	console  *Console
	w        io.Writer
	terminal *os.File // nil for a pipe, a file or a terminal that cannot move its cursor
	colour   bool
	midLine  bool
	err      error
	// liveLines is the height of the last [Stream.LiveTable].
	liveLines int
}

// NewConsole finds out which of the two streams are terminals. It honours NO_COLOR and TERM=dumb.
func NewConsole(stdout, stderr io.Writer, getenv func(string) string) *Console {
	c := new(Console)
	stream := func(w io.Writer) *Stream {
		s := &Stream{console: c, w: w}
		if f, ok := w.(*os.File); ok && isTerminal(f) && getenv("TERM") != "dumb" {
			s.terminal, s.colour = f, getenv("NO_COLOR") == ""
		}
		return s
	}
	c.Out, c.Err = stream(stdout), stream(stderr)
	return c
}

func isTerminal(f *os.File) bool { return xterm.IsTerminal(int(f.Fd())) }

// MakePlain treats both streams as pipes from now on.
func (c *Console) MakePlain() {
	c.Rest()
	for _, s := range []*Stream{c.Out, c.Err} {
		s.terminal, s.colour = nil, false
	}
}

// Spin draws the next frame of a sign of life, which the next output replaces.
// It does nothing unless standard error is a terminal.
func (c *Console) Spin(label string) {
	if !c.Err.IsTerminal() {
		return
	}
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	c.frame = (c.frame + 1) % len(frames)
	line := Fit(string(frames[c.frame])+" "+Line(label), c.Err.Columns()-1)
	c.Err.leaveOtherLine()
	c.Err.EndLine()
	c.Err.write("\r" + c.Err.paint(Dim.Of(line)) + "\x1b[K")
	c.spinning = true
}

// Rest removes the sign of life.
func (c *Console) Rest() {
	if c.spinning {
		c.spinning = false
		c.Err.write("\r\x1b[K")
	}
}

// EraseEcho removes what the terminal has echoed, such as ^C, if it is alone on the last line.
func (c *Console) EraseEcho() {
	if c.Err.IsTerminal() && !c.MidLine() {
		c.spinning = true
		c.Rest()
	}
}

// MidLine reports whether the last line on the screen is unfinished.
func (c *Console) MidLine() bool { return c.Err.midLine || c.Out.IsTerminal() && c.Out.midLine }

// IsTerminal reports whether a person is looking at the stream.
func (s *Stream) IsTerminal() bool { return s.terminal != nil }

// Coloured reports whether styles are shown.
func (s *Stream) Coloured() bool { return s.colour }

// MidLine reports whether the last line is unfinished.
func (s *Stream) MidLine() bool { return s.midLine }

// WriteError is the first error in writing to the stream.
func (s *Stream) WriteError() error { return s.err }

// Columns is the terminal's width, or 80.
func (s *Stream) Columns() int {
	if s.terminal == nil {
		return 80
	}
	columns, _, _ := xterm.GetSize(int(s.terminal.Fd()))
	return cmp.Or(max(columns, 0), 80)
}

// Print writes text where the stream left off.
func (s *Stream) Print(spans ...Span) {
	var out strings.Builder
	midLine := s.midLine
	for _, span := range spans {
		if span.Text = Clean(span.Text); span.Text != "" {
			out.WriteString(s.paint(span))
			midLine = !strings.HasSuffix(span.Text, "\n")
		}
	}
	if out.Len() == 0 {
		return
	}
	s.console.Rest()
	s.leaveOtherLine()
	s.write(out.String())
	s.midLine = midLine
}

// Println writes text on lines of its own.
func (s *Stream) Println(spans ...Span) {
	s.EndLine()
	s.Print(append(slices.Clip(spans), Span{Text: "\n"})...)
}

// EndLine finishes the last line, if it is unfinished.
func (s *Stream) EndLine() {
	if s.midLine {
		s.write("\n")
		s.midLine = false
	}
}

// Entered notes that the terminal has echoed a newline typed by the person.
func (s *Stream) Entered() { s.midLine = false }

// JSON writes an encoded value as one line.
func (s *Stream) JSON(data []byte) {
	s.console.Rest()
	s.EndLine()
	s.write(string(append(CleanJSON(data), '\n')))
}

// leaveOtherLine keeps the two streams off each other's line when they share a screen.
func (s *Stream) leaveOtherLine() {
	other := s.console.Out
	if s == other {
		other = s.console.Err
	}
	if s.IsTerminal() && other.IsTerminal() {
		other.EndLine()
	}
}

func (s *Stream) paint(span Span) string {
	if !s.colour || span.Style == Plain {
		return span.Text
	}
	return "\x1b[" + string(span.Style) + "m" + span.Text + "\x1b[0m"
}

func (s *Stream) write(text string) {
	if s.err == nil {
		_, s.err = io.WriteString(s.w, text)
	}
}
