package board

import (
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/panel"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/talk"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// restTime is how long a selection that is on the move must rest before its chat is read. Keys repeat faster.
	restTime = 150 * time.Millisecond
	// maxChats bounds the chats that are kept although they hold nothing yet. An answer on its way may still give words back.
	maxChats = 8
)

// chat is one that has been opened. It has rows only while it is open.
type chat struct {
	*talk.Talk
	board    *board
	id, name string
	sheet    sheet
	// due is what a key has asked for before the chat was read.
	due func(*talk.Talk)
}

// Since implements [talk.Rows].
func (*chat) Since() int64 { return 0 }

// Load implements [talk.Rows].
func (c *chat) Load(page *messages.Transcript) {
	if c.board.open != c {
		return
	}
	c.sheet.load(page)
	if due := c.due; due != nil {
		c.due = nil
		due(c.Talk)
	}
}

// Change implements [talk.Rows].
func (c *chat) Change(changed *messages.RowsChanged) {
	if c.board.open == c {
		c.sheet.change(changed)
	}
}

// Say implements [talk.Rows].
func (c *chat) Say(lines ...string) {
	c.board.panel = panel.Text(c.board.host(), "Commands", func(width int) []term.Spans {
		return term.Wrap(width, term.Plain.Of(strings.Join(lines, "\n")))
	})
}

// readOn asks for the page that the screen needs, if there is one.
func (c *chat) readOn() {
	if !c.Online() {
		return
	}
	if request := c.sheet.next(); request != nil {
		request.SessionID = c.id
		follow.Ask(c.board.Link, request, func(page *messages.Transcript, err error) { c.sheet.take(request, page, err) })
	}
}

// choose selects a chat. One that the selection only passes over is not read, and so not woken.
func (b *board) choose(id string, pinned bool) {
	if id == b.list.selected {
		b.list.choose(id, pinned || b.list.pinned)
		return
	}
	b.list.choose(id, pinned)
	b.closeChat()
	onTheMove := time.Since(b.movedAt) < restTime
	b.movedAt, b.intent = time.Now(), intent{}
	if onTheMove {
		b.wakeIn(restTime)
	} else {
		b.openSelected()
	}
}

func (b *board) move(by int) { b.choose(b.list.at(b.list.placeOf(b.list.current())+by), false) }

// holdOn keeps the chat in which the person writes from vanishing, after which their next letters would be keys.
func (b *board) holdOn() {
	if !b.list.pinned && b.open != nil && (b.focus != onList && b.focus != onFilter || b.open.Holds()) {
		b.list.choose(b.list.selected, true)
	}
}

// reselect moves on to a neighbour if the chat that was selected is no longer listed.
func (b *board) reselect(was *entry) {
	now := b.list.current()
	switch {
	case now != nil && b.list.lists(now):
		return
	case was != nil && now == nil:
		b.notice = was.Name + " is gone"
	case was != nil && now.Archived:
		b.notice = now.Name + " was archived"
	}
	if b.focus == onStop {
		b.focus = onList
	}
	b.choose(b.list.at(b.list.placeOf(was)), false)
}

// openSelected follows the selected chat, and reports whether there is one.
func (b *board) openSelected() bool {
	e := b.list.current()
	if b.open != nil || e == nil {
		return b.open != nil
	}
	c := &chat{board: b, id: e.SessionID}
	if i := b.indexOf(c.id); i >= 0 {
		c = b.chats[i]
		b.chats = slices.Delete(b.chats, i, i+1)
	} else {
		c.Talk = talk.New(b.Program, c.id, c)
	}
	c.name, b.open, b.chats = e.Name, c, append(b.chats, c)
	c.Follow(false)
	spare := len(b.chats) - maxChats
	b.chats = slices.DeleteFunc(b.chats, func(old *chat) bool {
		spare--
		if spare < 0 || old.Holds() {
			return false
		}
		old.Close()
		return true
	})
	return true
}

func (b *board) closeChat() {
	if c := b.open; c != nil {
		c.Unfollow()
		c.Notify("")
		c.sheet, c.due, b.open = sheet{}, nil, nil
	}
}

func (b *board) indexOf(id string) int {
	return slices.IndexFunc(b.chats, func(c *chat) bool { return c.id == id })
}

// drafted reports whether a chat other than the one on the screen holds the person's words.
func (b *board) drafted(id string) bool {
	i := b.indexOf(id)
	return i >= 0 && b.chats[i] != b.open && b.chats[i].Holds()
}

// look tells the daemon whether a person looks at the open chat, which is only so while they are in its composer.
func (b *board) look() {
	if b.open != nil {
		b.Link.Look(b.open.id, b.focus == onDraft && b.panel == nil && !b.blurred)
	}
}

// markRead looks at the open chat until the end of this Update.
func (b *board) markRead() {
	if e := b.list.current(); e != nil && e.Unread {
		b.Link.Look(e.SessionID, true)
	}
}
