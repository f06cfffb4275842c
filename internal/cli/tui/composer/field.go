package composer

import (
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

type field struct{ area textarea.Model }

func newField() field {
	area := textarea.New()
	area.Prompt, area.ShowLineNumbers, area.MaxHeight, area.MaxWidth, area.DynamicHeight = "", false, 0, 0, true
	area.KeyMap.Paste, area.KeyMap.CopySelection, area.KeyMap.InsertNewline = key.Binding{}, key.Binding{}, key.Binding{}
	area.SetStyles(textarea.Styles{})
	area.SetVirtualCursor(false)
	area.Focus()
	return field{area}
}

func (f *field) text() string { return f.area.Value() }

func (f *field) empty() bool { return f.area.Length() == 0 }

func (f *field) set(text string) { f.area.SetValue(text) }

func (f *field) insert(text string) { f.area.InsertString(strings.ReplaceAll(text, "\r\n", "\n")) }

func (f *field) press(key tea.KeyPressMsg) { f.area, _ = f.area.Update(key) }

func (f *field) view(width, height int) (rows []string, cursor tea.Position) {
	f.area.SetWidth(width)
	rows, cursor = strings.Split(term.Clean(f.area.View()), "\n"), f.area.Cursor().Position
	first := max(cursor.Y+1-height, 0)
	cursor.Y -= first
	return rows[first:min(first+height, len(rows))], cursor
}
