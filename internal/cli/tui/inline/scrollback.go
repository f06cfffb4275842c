package inline

import (
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
)

// scrollback puts finished lines above the live ones, each once and in order. [tea.Println] alone does not: commands
// run in any order, and it garbles what does not fit on the screen together with the view.
type scrollback struct {
	program *tui.Program
	// waiting are the lines that have yet to be printed, and printing is set while a printMsg is on its way.
	waiting  []term.Spans
	printing bool

	columns, height int
	// live and cursor are those of the last frame.
	live   []term.Spans
	cursor tea.Position
}

// printMsg becomes the print of as many lines as fit at the moment when it arrives.
type printMsg struct{}

func (s *scrollback) add(lines []term.Spans) {
	s.waiting = append(s.waiting, lines...)
	if len(s.waiting) > 0 && !s.printing {
		s.printing = true
		s.program.Do(func() tea.Msg { return printMsg{} })
	}
}

// filter runs on Update's goroutine, just before Bubble Tea acts on a message.
func (s *scrollback) filter(msg tea.Msg) tea.Msg {
	if _, due := msg.(printMsg); !due || s.program.Leaving() {
		return msg
	}
	s.printing = false
	if len(s.waiting) == 0 {
		return msg
	}
	text := s.take()
	s.add(nil) // asks for the next print, if lines are left
	if !s.printing {
		s.program.Do(tea.ClearScreen) // this redraws only the frame, at whose top a print leaves the cursor
	}
	return tea.Println(text)()
}

// take paints at least one waiting line, and no more than there is room for above the frame.
func (s *scrollback) take() string {
	var painted []string
	for room := s.height - len(s.live); len(s.waiting) > 0; s.waiting = s.waiting[1:] {
		line := s.program.Out.Paint(s.waiting[0])
		if room -= 1 + wraps(ansi.StringWidthWc(line), s.columns); room < 0 && painted != nil {
			break
		}
		painted = append(painted, line)
	}
	return strings.Join(painted, "\n") + ansi.ResetStyle // Bubble Tea would skip an empty text
}

// resize must come before the next frame.
func (s *scrollback) resize(columns, height int) {
	if up := s.risen(columns, height); up > 0 && !s.program.Lent() { // which leaves no frame on the screen
		_, _ = s.program.Out.Terminal().WriteString(ansi.CursorUp(up)) // the next frame fails too
	}
	s.columns, s.height = columns, height
}

// risen is how much further the frame's top is from the cursor, once a narrower terminal has wrapped its lines.
// Bubble Tea knows nothing of that, and would leave those rows behind. What has left the screen is out of reach.
func (s *scrollback) risen(columns, height int) (up int) {
	if columns >= s.columns {
		return 0
	}
	up = s.cursor.X / columns
	free := height - 1 - len(s.live) // the first row is spared, as in [Run]
	for y, line := range s.live {
		more := wraps(min(line.Width(), s.columns-1), columns)
		switch {
		case y < s.cursor.Y:
			up += more
		case y == s.cursor.Y:
			free -= max(more-s.cursor.X/columns, 0)
		default:
			free -= more
		}
	}
	return min(up, free)
}

// wraps counts the rows that a line takes beyond its first.
func wraps(width, columns int) int { return max(width-1, 0) / columns }
