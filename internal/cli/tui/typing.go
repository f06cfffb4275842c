package tui

import (
	"time"

	tea "charm.land/bubbletea/v2"
)

// typingPause ends a sentence that is typed where letters are keys.
const typingPause = 1500 * time.Millisecond

// Typing tells the letters of a sentence from keys, for a person who has forgotten that no text is taken here.
type Typing struct{ lastAt time.Time }

// Begin notes a letter that can only be part of a word.
func (t *Typing) Begin() { t.lastAt = time.Now() }

// Takes reports whether a key goes on with the sentence. A pause ends that, and so does any key that types nothing.
func (t *Typing) Takes(key tea.KeyPressMsg) bool {
	if !Types(key) || time.Since(t.lastAt) >= typingPause {
		t.lastAt = time.Time{}
		return false
	}
	t.Begin()
	return true
}

// Types reports whether a key is one with which words are written.
func Types(key tea.KeyPressMsg) bool { return key.Text != "" || key.Code == tea.KeyBackspace }
