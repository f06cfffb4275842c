package panel

import (
	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

type text struct {
	sheet
	title  string
	lines  func(width int) []term.Spans
	window window
}

// Text shows lines that are only there to be read.
func Text(host Host, title string, lines func(width int) []term.Spans) Panel {
	t := &text{sheet: sheet{Host: host}, title: title, lines: lines}
	t.actions = append(only(t.window.overflows, moves(&t.window, t.window.move, "scroll")), t.closing("q", "?", "enter"))
	return t
}

func (t *text) Title() string { return t.title }

func (t *text) View(width, height int) ([]term.Spans, *tea.Position) {
	return t.window.scroll(t.lines(width), height), nil
}
