// Package talk is one chat as a person talks to it: how it stands, the draft, the prompts on their way, the slash
// commands and the answers to what it asks. It has no screen. A view shows its lines, and keeps its rows.
package talk

import (
	"errors"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/composer"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ErrDeleted is the [Talk.Err] of a chat that is gone.
var ErrDeleted = errors.New("the chat was deleted")

// Rows is where a view keeps a chat's rows.
type Rows interface {
	// Since is the seq back to which a page must reach. At 0 the newest rows will do.
	Since() int64
	// Load takes the rows anew, each time that the chat has been joined.
	Load(*messages.Transcript)
	Change(*messages.RowsChanged)
	// Say shows lines that are no part of the chat.
	Say(lines ...string)
}

// Keys names those of a view's keys that hints speak of. One that it lacks is empty.
type Keys struct{ Cancel, Leave string }

// Talk belongs to the goroutine of its program's Update.
type Talk struct {
	Keys Keys

	program *tui.Program
	id      string
	rows    Rows

	// wanted is set while the view follows the chat, and followed while the link does, which may be for longer.
	wanted, followed bool
	// online is set while the rows are current.
	online bool
	err    error
	detail messages.Detail
	// refreshing is set while the detail is asked for, and stale if it changed again meanwhile.
	refreshing, stale bool
	// steers are the rows of those not read yet, oldest first, and newest is the highest seq of any row.
	steers []messages.Row
	newest int64

	outbox []*unsent
	// doubted is the last prompt that was given back although it may have arrived.
	doubted *messages.Prompt
	bellDue bool

	completing completing

	draft
	asking
}

// New makes a talk that does not follow its chat yet.
func New(program *tui.Program, id string, rows Rows) *Talk {
	t := &Talk{program: program, id: id, rows: rows}
	t.composer = composer.New(composer.Options{Home: program.Home, SessionID: id, Complete: t.complete})
	return t
}

// Detail is how the chat stood when it was last heard of. It is empty at first.
func (t *Talk) Detail() *messages.Detail { return &t.detail }

// Online reports whether the rows are current.
func (t *Talk) Online() bool { return t.online }

// Idle reports whether no turn is known to run, nor about to be heard of.
func (t *Talk) Idle() bool { return t.online && t.detail.Turn == nil && !t.refreshing }

// Err says why the chat can no longer be followed, or is nil.
func (t *Talk) Err() error { return t.err }

// Holds reports whether dropping the talk would lose something that the person has typed.
func (t *Talk) Holds() bool { return !t.Empty() || len(t.outbox) > 0 }

// Close ends a talk, and returns what to tell the person of the words that it still held.
func (t *Talk) Close() (notes []string) {
	for _, prompt := range t.outbox {
		notes = append(notes, "perhaps not sent: "+textOf(prompt.Blocks))
	}
	switch {
	case t.composer.Close():
		notes = append(notes, "the draft is kept: attach again and press Ctrl-Y")
	case !t.composer.Empty():
		notes = append(notes, "not sent: "+t.composer.Text())
	}
	return notes
}
