package tui

import (
	"unicode"

	tea "charm.land/bubbletea/v2"
)

// usual gives a key the meaning that it has in any terminal. Bubble Tea asks for the kitty protocol,
// in which Ctrl-[ is no longer Esc, and Ctrl-C on a Cyrillic layout has another letter.
func usual(key tea.KeyPressMsg) tea.KeyPressMsg {
	if key.Mod.Contains(tea.ModCtrl) && key.Code > unicode.MaxASCII && key.BaseCode != 0 {
		key.Code = key.BaseCode
	}
	key.BaseCode = 0 // which would name a Dvorak key after its place
	switch key.String() {
	case "ctrl+[", "alt+esc": // the second is two in one read
		return tea.KeyPressMsg{Code: tea.KeyEscape}
	case "ctrl+m":
		return tea.KeyPressMsg{Code: tea.KeyEnter}
	case "ctrl+i":
		return tea.KeyPressMsg{Code: tea.KeyTab}
	}
	return key
}
