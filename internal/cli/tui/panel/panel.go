// Package panel is what opens over the full-screen view: workflows, changes, usage, search, a text, and the form that makes a chat.
// A panel asks the daemon through its program's link, and like all of a view belongs to the goroutine of Update.
package panel

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Panel has all keys while it is open, and closes itself.
type Panel interface {
	// Title names it.
	Title() string
	// Keys are those that matter now, the most useful first.
	Keys() []key.Binding
	// Update takes a key or a paste.
	Update(tea.Msg)
	// Hear takes the link's events.
	Hear(messages.Event)
	// View draws at most height lines, which have yet to be cleaned and cut. The cursor is nil unless text is being typed.
	View(width, height int) (lines []term.Spans, cursor *tea.Position)
}

// Outcome says where the person wants to go from a panel. The zero value is back to where they were.
type Outcome struct {
	SessionID string
	// Seq is the row that holds Text, if a hit was chosen.
	Seq  int64
	Text string
	// Made is set if the chat is new, and so may not be in the list yet. Prompt is to be sent to it, unless that is empty.
	Made   *messages.Summary
	Prompt string
	// Notice is what the daemon has warned of, if anything.
	Notice string
}

// Host is the view that a panel opens over.
type Host struct {
	*tui.Program
	// Close is called once, from Update or from a callback of the link.
	Close func(Outcome)
}
