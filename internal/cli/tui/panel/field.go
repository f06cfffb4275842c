package panel

import (
	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

// field is one line that is typed. Bubbles edits it, and it is drawn here, since its text has to be cleaned.
type field struct{ textinput.Model }

func newField(text string, limit int) field {
	input := textinput.New()
	input.CharLimit, input.KeyMap.Paste = limit, key.Binding{} // which would run a program to read the clipboard
	input.SetVirtualCursor(false)
	input.Focus()
	input.SetValue(text)
	return field{input}
}

func (f *field) edit(msg tea.Msg) { f.Model, _ = f.Update(msg) }

// view shows the text around the cursor, or else a hint.
func (f *field) view(width int, hint string) (text term.Span, cursor int) {
	runes := []rune(f.Value())
	if len(runes) == 0 {
		return term.Dim.Of(hint), 0
	}
	before := term.Plain.Of(tail(string(runes[:f.Position()]), width-1))
	return term.Plain.Of(before.Text + string(runes[f.Position():])), term.Spans{before}.Width()
}

// tail cleans a line and cuts its start, so that it fits a number of columns.
func tail(text string, columns int) string {
	text = term.Line(text)
	if excess := (term.Spans{{Text: text}}).Width() - max(columns, 1); excess > 0 {
		return ansi.TruncateLeft(text, excess+2, "…") // the mark takes a column, and half a wide character may stay
	}
	return text
}
