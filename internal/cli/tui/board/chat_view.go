package board

import (
	"cmp"
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/sift"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/talk"
)

// maxQueued bounds the lines of the prompts that wait.
const maxQueued = 3

// chatBox draws the selected chat from the column left on.
func (b *board) chatBox(f *frame, left, height int) []string {
	x, e, c := b.newBox(b.width-left, b.focus == onDraft), b.list.current(), b.open
	width := x.width - 4
	if e == nil {
		x.top(nil, nil)
		x.body(inset(b.welcome(width)), height-2)
		x.bottom(nil, nil)
		return x.lines
	}
	x.top(term.Spans{term.Bold.Of(e.Name)}, b.whereabouts(e))
	if c == nil {
		x.body(inset(glimpse(e, width)), height-4)
		x.divide(nil, nil)
		x.body(nil, 1)
		x.bottom(nil, nil)
		return x.lines
	}

	c.name = e.Name
	draft, cursor := c.Draft(width, max((height-4)/2, 1))
	draft = draft[:min(len(draft), height-4)]
	if b.focus != onDraft && c.Empty() {
		draft = []term.Spans{{term.Dim.Of("> " + invitation(e))}}
	}
	notes, answerable := b.notes(width), c.Answerable()
	notes = notes[:min(len(notes), (height-3-len(draft))/2)]
	room := height - 3 - len(draft) - len(notes)
	queued := c.queued(min(maxQueued, room/4))
	room -= len(queued)

	if c.sheet.loaded {
		x.body(c.rows(f, x.width-2, room), room)
	} else {
		x.body(inset(glimpse(e, width)), room)
	}
	x.body(queued, len(queued))
	x.divide(c.status(e), c.beneath())
	if b.focus == onDraft {
		f.cursor = &tea.Position{X: left + 2 + cursor.X, Y: len(x.lines) + min(cursor.Y, len(draft)-1)}
	}
	x.body(inset(append(draft, notes...)), len(draft)+len(notes))
	x.bottom(nil, label(c.Settings()))
	if pace := c.Pace(); pace > 0 {
		f.again = pace
	}
	if c.Answerable() != answerable { // which the notes have yet to say
		f.again = time.Millisecond
	}
	return x.lines
}

// invitation stands in for an empty draft while the list has the focus.
func invitation(e *entry) string {
	if e.group == working && e.Turn != nil && e.Steering && e.WaitsFor == "" {
		return "Enter steers it"
	}
	return "Enter writes to it"
}

func (b *board) welcome(width int) []term.Spans {
	if !b.list.loaded || isFiltered(b) || len(b.list.unreachable) > 0 {
		return nil
	}
	return term.Wrap(width,
		term.Bold.Of("\nNo chats yet.\n\n"), term.Plain.Of("Press "), term.Cyan.Of("c"), term.Plain.Of(" to make one in this folder.\n\n"),
		term.Dim.Of("Chats that you make in a shell, on the page or on another host show here too. They go on when you leave."))
}

// whereabouts are a chat's folder and its branch.
func (b *board) whereabouts(e *entry) term.Spans {
	where := b.setup.Path(sift.Folder(&e.Summary))
	if e.Worktree != nil {
		where += " · " + e.Worktree.Branch
	}
	return label(where)
}

func label(text string) term.Spans {
	if text == "" {
		return nil
	}
	return term.Spans{term.Dim.Of(text)}
}

// glimpse is what the list knows of a chat that has not been read.
func glimpse(e *entry, width int) []term.Spans {
	if e.LastPrompt == "" {
		return nil
	}
	return term.Wrap(width, term.Dim.Of("> "+e.LastPrompt+"\n\n"+e.Preview))
}

// rows draws the transcript, and tells the talk whether that shows what is asked.
func (c *chat) rows(f *frame, width, height int) []term.Spans {
	pending := c.Detail().Pending
	c.sheet.setAsk(pending)
	lines := c.sheet.draw(width, height)
	c.readOn()
	if f.seen = c.Online() && (len(pending) == 0 || c.sheet.askInSight); f.seen {
		c.Shown()
	}
	return lines
}

func (c *chat) queued(most int) []term.Spans {
	lines := c.Waiting()
	switch {
	case !c.sheet.loaded && !c.Holds(), most == 0:
		return nil
	case len(lines) > most:
		return append(lines[:most-1], term.Spans{term.Dim.Of(fmt.Sprintf("  … %d more wait", len(lines)-most+1))})
	}
	return lines
}

func (c *chat) status(e *entry) term.Spans {
	switch {
	case c.Err() != nil:
		return term.Spans{term.Red.Of(c.Err().Error())}
	case !c.sheet.loaded && !c.board.away && !c.board.list.isAway(e):
		return nil
	}
	status := c.Status()
	if e.Archived {
		status = term.Dim.Of("archived")
	}
	return term.Spans{status, term.Dim.Of(talk.Cost(&e.Summary))}
}

// beneath says that the screen does not reach the chat's end.
func (c *chat) beneath() term.Spans {
	if !c.sheet.hasMoreBeneath {
		return nil
	}
	return term.Spans{term.Yellow.Of("↓ more: PgDn")}
}

// notes are the lines below the draft.
func (b *board) notes(width int) (lines []term.Spans) {
	c, failure := b.open, ""
	if c.sheet.failure != nil {
		failure = "cannot read more of it: " + c.sheet.failure.Error()
	}
	if notice := cmp.Or(c.Notice(), failure); notice != "" {
		lines = term.Wrap(width, term.Yellow.Of(notice))
	}
	switch pending := c.Detail().Pending; {
	case c.Err() != nil, !c.sheet.loaded && !b.away:
	case len(pending) > 0 && c.sheet.anchor != nil && c.sheet.anchor.seq != askSeq && !c.Answerable():
		lines = append(lines, term.Wrap(width, term.Yellow.Of("it asks something further down"))...)
	case b.focus == onDraft:
		lines = append(lines, term.Wrap(width, c.Hint())...)
	case len(pending) > 0 && len(pending[0].Request.Questions) > 1: // which of them is meant
		lines = append(lines, term.Wrap(width, term.Yellow.Of(c.Question()))...)
	}
	return lines
}
