package tui

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

// Field is one line that is typed. Bubbles edits it, and it is drawn here, since its text has to be cleaned.
type Field struct{ textinput.Model }

// NewField makes one that takes at most limit characters.
func NewField(text string, limit int) Field {
	input := textinput.New()
	input.CharLimit = limit
	input.KeyMap.Paste.Unbind() // which would run a program to read the clipboard
	input.SetVirtualCursor(false)
	input.Focus()
	input.SetValue(text)
	return Field{input}
}

// Edit takes a key or a paste.
func (f *Field) Edit(msg tea.Msg) { f.Model, _ = f.Update(msg) }

// Draw shows the text around the cursor, or else a hint.
func (f *Field) Draw(width int, hint string) (text term.Span, cursor int) {
	runes := []rune(f.Value())
	if len(runes) == 0 {
		return term.Dim.Of(hint), 0
	}
	before := term.Plain.Of(Tail(string(runes[:f.Position()]), width-1))
	return term.Plain.Of(before.Text + string(runes[f.Position():])), term.Spans{before}.Width()
}

// Tail cleans a line and cuts its start, so that it fits a number of columns.
func Tail(text string, columns int) string {
	text = term.Line(text)
	if excess := (term.Spans{{Text: text}}).Width() - max(columns, 1); excess > 0 {
		return ansi.TruncateLeft(text, excess+2, "…") // the mark takes a column, and half a wide character may stay
	}
	return text
}
