package board

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
)

// wordGap is how long a letter with a lasting effect waits for the next, which would make it the start of a word.
const wordGap = 500 * time.Millisecond

// intent is what such a letter asks for.
type intent struct {
	do func()
	at time.Time
}

// unlessAWord does something to the selected chat after the gap, or before the next key if that types nothing.
func (b *board) unlessAWord(do func()) {
	b.intent = intent{do, time.Now()}
	b.wakeIn(wordGap)
}

func (b *board) fulfil() {
	if do := b.intent.do; do != nil {
		b.intent = intent{}
		do()
	}
}

// isTyped reports whether a key in the list is part of a sentence, and so is no key.
func (b *board) isTyped(pressed tea.KeyPressMsg, bound bool) bool {
	if !b.typing.Takes(pressed) && (!tui.Types(pressed) || bound && b.intent.do == nil) {
		return false
	}
	b.typing.Begin()
	b.intent = intent{}
	if b.hasSelection() {
		b.notice = "that looks like typing: press Enter to write to the chat"
	}
	return true
}
