package board

import (
	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/panel"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/talk"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const maxFilter = 256

func (b *board) leave() { b.Leave(nil) }

func (b *board) toList() { b.focus = onList }

// hasSelection says so if no chat is selected.
func (b *board) hasSelection() bool {
	if !hasChat(b) {
		b.notice = "no chat is selected; c makes one"
	}
	return hasChat(b)
}

func (b *board) write() {
	if b.hasSelection() && b.openSelected() {
		b.focus = onDraft
	}
}

func (b *board) leaveDraft() {
	if e := b.list.current(); b.list.fits(e) {
		b.list.choose(e.SessionID, false)
	}
	b.toList()
}

func (b *board) enter(pressed tea.KeyPressMsg) {
	if b.list.current().deleted {
		b.open.Notify("not sent: the chat was deleted")
		return
	}
	if !b.open.Empty() {
		b.toEnd()
	}
	b.Do(b.open.Update(pressed))
}

func (b *board) clearOrLeave() {
	if b.open.Empty() {
		b.leave()
	} else {
		b.open.Clear()
	}
}

// ifEmpty gives a key to the composer while that has a draft.
func ifEmpty(do func(*board)) func(*board, tea.KeyPressMsg) {
	return func(b *board, pressed tea.KeyPressMsg) {
		if b.open.Empty() {
			do(b)
		} else {
			b.Do(b.open.Update(pressed))
		}
	}
}

// onChat does something to the selected chat, as soon as that has been read.
func (b *board) onChat(verb func(*talk.Talk)) {
	switch {
	case !b.hasSelection() || !b.isOnline() || !b.openSelected():
	case b.open.sheet.loaded:
		verb(b.open.Talk)
	default:
		b.open.due = verb
	}
}

// isOnline says so if the selected chat is out of reach. What a key asks for is not kept for its return.
func (b *board) isOnline() bool {
	switch e := b.list.current(); {
	case b.away:
		b.notice = "not done: the daemon is away"
	case b.list.isAway(e):
		b.notice = "not done: the host " + fleet.HostOf(e.SessionID) + " is away"
	default:
		return true
	}
	return false
}

func (b *board) scroll(lines, screens int) {
	inSight := b.width >= sideBySide || b.focus == onDraft
	if inSight && b.openSelected() {
		b.markRead()
		b.open.sheet.scroll(lines + screens*max(b.open.sheet.height-2, 1))
	}
}

func (b *board) toEnd() {
	if b.open != nil {
		b.open.sheet.toEnd()
	}
}

func (b *board) toNextInNeed() {
	if next := b.list.nextInNeed(); next != nil {
		b.choose(next.SessionID, !b.list.lists(next))
		b.toEnd()
	} else {
		b.notice = "no chat waits"
	}
}

func (b *board) askToStop() {
	if b.hasSelection() {
		b.focus = onStop
	}
}

func (b *board) stop() {
	b.toList()
	e := b.list.current()
	b.request(messages.Kill{SessionID: e.SessionID}, "stopped "+e.Name+"; a prompt starts it again")
}

// archive leaves the chat listed while it is selected, so that the same key undoes it.
func (b *board) archive() {
	if !b.hasSelection() {
		return
	}
	e := b.list.current()
	done := "archived " + e.Name + "; e undoes that"
	if e.Archived {
		done = e.Name + " is back in the list"
	}
	b.choose(e.SessionID, true)
	b.request(messages.SetArchived{SessionID: e.SessionID, Archived: !e.Archived}, done)
}

func (b *board) request(request messages.Request, done string) {
	if !b.isOnline() {
		return
	}
	follow.Ask(b.Link, request, func(_ *jsonx.Raw, err error) {
		b.notice = done
		if err != nil {
			b.notice = err.Error()
		}
	})
}

// startDaemon takes a key, since whoever stopped the last one may have meant it.
func (b *board) startDaemon() {
	if !b.away {
		return
	}
	start, ctx := b.setup.StartDaemon, b.Context()
	b.Do(func() tea.Msg {
		if err := start(ctx); err != nil {
			return notStarted(err.Error())
		}
		return nil
	})
}

func (b *board) editFilter() { b.focus = onFilter }

func (b *board) typeFilter(msg tea.Msg) {
	b.filter.Edit(msg)
	b.list.setFilter(b.filter.Value())
	b.reselect(nil)
}

func (b *board) clearFilter() {
	b.toList()
	if b.filter.Value() != "" {
		b.filter.Reset()
		b.list.setFilter("")
		b.reselect(nil)
	}
}

func (b *board) search() { b.panel = panel.Search(b.host(), b.searched) }

func (b *board) changes() {
	if b.hasSelection() {
		b.panel = panel.Changes(b.host(), b.list.current().Summary)
	}
}

func (b *board) host() panel.Host { return panel.Host{Program: b.Program, Close: b.closePanel} }

func (b *board) closePanel(outcome panel.Outcome) {
	defer b.look()
	b.panel, b.notice = nil, outcome.Notice
	if outcome.Made != nil && b.list.byID[outcome.SessionID] == nil {
		b.list.put(newEntry(outcome.Made))
	}
	if outcome.Text != "" {
		b.searched = outcome.Text
	}
	switch {
	case outcome.SessionID == "":
		return
	case b.list.byID[outcome.SessionID] == nil:
		b.notice = "that chat is gone"
		return
	}
	b.choose(outcome.SessionID, true)
	b.openSelected()
	if outcome.Seq > 0 {
		b.open.sheet.open(outcome.Seq, outcome.Text)
		b.markRead()
	}
	if outcome.Made != nil || b.width < sideBySide {
		b.write()
	}
	if outcome.Prompt != "" {
		b.open.Send(outcome.Prompt)
	}
}
