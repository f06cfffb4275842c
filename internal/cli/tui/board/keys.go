package board

import (
	"math"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/panel"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/talk"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The parts of the list of keys.
const (
	ofList  = "The list"
	ofChat  = "The selected chat"
	ofDraft = "In the composer"
)

// binding is a row of the one table from which keys are run, offered in the footer and listed.
type binding struct {
	// Binding's help is for the footer.
	key.Binding
	on focus
	// do is nil for a key that the composer knows itself.
	do func(*board, tea.KeyPressMsg)
	// matters, unless nil, says when the footer offers it.
	matters func(*board) bool
	// part and meaning, unless empty, are for the list of keys.
	part, meaning string
}

func bind(on focus, label string, keys ...string) binding {
	return binding{Binding: key.NewBinding(key.WithKeys(keys...), key.WithHelp(label, "")), on: on}
}

func (k binding) runs(do func(*board)) binding {
	return k.takes(func(b *board, _ tea.KeyPressMsg) { do(b) })
}

func (k binding) takes(do func(*board, tea.KeyPressMsg)) binding {
	k.do = do
	return k
}

func (k binding) offered(word string, when func(*board) bool) binding {
	k.SetHelp(k.Help().Key, word)
	k.matters = when
	return k
}

func (k binding) listed(part, meaning string) binding {
	k.part, k.meaning = part, meaning
	return k
}

// keyTable is in the order of the footer, which has room for the first few that matter.
func keyTable() []binding {
	const far = math.MaxInt32
	moves := func(by int) func(*board) { return func(b *board) { b.move(by) } }
	scrolls := func(lines, screens int) func(*board) { return func(b *board) { b.scroll(lines, screens) } }
	says := func(verb func(*talk.Talk)) func(*board) { return func(b *board) { b.onChat(verb) } }
	waits := func(do func(*board)) func(*board) { return func(b *board) { b.unlessAWord(func() { do(b) }) } }
	opens := func(open func(panel.Host) panel.Panel) func(*board) {
		return func(b *board) { b.panel = open(b.host()) }
	}
	return []binding{
		bind(onList, "y", "y").takes((*board).answer).offered("allow", offers("allow_once", "allow_always")).listed(ofChat, "allow a permission"),
		bind(onList, "a", "a").takes((*board).answer).offered("always", offers("allow_always")).listed(ofChat, "allow it from now on"),
		bind(onList, "n", "n").takes((*board).answer).offered("deny", asksPermission).listed(ofChat, "deny it"),
		bind(onList, "1-9", "1", "2", "3", "4", "5", "6", "7", "8", "9").takes((*board).answer).offered("answer", takesNumber).listed(ofChat, "answer a question"),
		bind(onList, "S", "S").runs((*board).startDaemon).offered("start the daemon", isAway),
		bind(onList, "↑ ↓ j k", "up", "k").runs(moves(-1)).listed(ofList, "select a chat"),
		bind(onList, "Tab", "tab").runs((*board).toNextInNeed).offered("next", othersInNeed).listed(ofList, "go to the next that waits"),
		bind(onList, "Enter", "enter", "i").runs((*board).write).offered("write", hasChat).listed(ofChat, "write to it, or steer it"),
		bind(onList, "Ctrl-X", "ctrl+x").runs(says((*talk.Talk).Withdraw)).offered("withdraw", detail(canWithdraw)).listed(ofChat, "withdraw the unread steer"),
		bind(onList, "Ctrl-S", "ctrl+s").runs(says((*talk.Talk).SendNow)).offered("send now", detail(hasSteer)).listed(ofChat, "send that steer now"),
		bind(onList, "r", "r").runs(waits(says((*talk.Talk).Resume))).offered("resume", detail(canResume)).listed(ofChat, "resume a turn, or the queue"),
		bind(onList, "C", "C").runs(waits(says((*talk.Talk).Cancel))).offered("cancel", detail(isInTurn)).listed(ofChat, "cancel its turn"),
		bind(onList, "Esc", "esc").runs((*board).clearFilter).offered("all chats", isFiltered),
		bind(onList, "", "down", "j").runs(moves(1)),
		bind(onList, "g G", "g", "home").runs(moves(-far)).listed(ofList, "select the first, or last"),
		bind(onList, "", "G").runs(moves(far)),
		bind(onList|onDraft, "PgUp PgDn", "pgup").runs(scrolls(0, -1)).listed(ofList, "scroll the chat"),
		bind(onList|onDraft, "", "pgdown").runs(scrolls(0, 1)),
		bind(onList, "K J", "K", "shift+up").runs(scrolls(-1, 0)).listed(ofList, "scroll it by a line"),
		bind(onList, "", "J", "shift+down").runs(scrolls(1, 0)),
		bind(onList, "End", "end").runs((*board).toEnd).offered("newest", isScrolled).listed(ofList, "go to its newest row"),
		bind(onList, "c", "c").runs(opens(panel.NewChat)).offered("new chat", always).listed(ofList, "make a new chat"),
		bind(onList, "/", "/").runs((*board).search).offered("search", always).listed(ofList, "search all chats"),
		bind(onList, "f", "f").runs((*board).editFilter).offered("filter", hasChat).listed(ofList, "filter by name or #tag"),
		bind(onList, "d", "d").runs((*board).changes).offered("changes", hasChat).listed(ofList, "open the chat's changes"),
		bind(onList, "w", "w").runs(opens(panel.Workflows)).offered("workflows", always).listed(ofList, "open workflows"),
		bind(onList, "u", "u").runs(opens(panel.Usage)).offered("usage", always).listed(ofList, "open usage"),
		bind(onList, "x", "x").runs((*board).askToStop).offered("stop", hasChat).listed(ofList, "stop the chat; asks first"),
		bind(onList, "e", "e").runs(waits((*board).archive)).listed(ofChat, "archive it, or undo that"),
		bind(onList, "?", "?").runs((*board).showKeys).offered("keys", always),
		bind(onList, "q", "q", "ctrl+c").runs((*board).leave).offered("leave", always).listed(ofList, "leave; the chats go on"),

		bind(onDraft, "Enter", "enter").takes((*board).enter).listed(ofDraft, "send, steer or queue"),
		bind(onDraft, "Esc", "esc", "tab").runs((*board).leaveDraft).offered("back to the list", always).listed(ofDraft, "go back to the list"),
		bind(onDraft, "Ctrl-J").offered("new line", always).listed(ofDraft, "add a line"),
		bind(onDraft, "Ctrl-G").offered("editor", always).listed(ofDraft, "edit the draft in $EDITOR"),
		bind(onDraft, "Ctrl-C", "ctrl+c").runs((*board).clearOrLeave).offered("clear", hasDraft).listed(ofDraft, "clear it, or else leave"),
		bind(onDraft, "Ctrl-Y").listed(ofDraft, "bring a cleared one back"),
		bind(onDraft, "/ @").offered("complete", always).listed(ofDraft, "complete commands, files"),
		bind(onDraft, "", "ctrl+d").takes(ifEmpty((*board).leave)),
		bind(onDraft, "End", "end").takes(ifEmpty((*board).toEnd)),

		bind(onFilter, "Enter", "enter", "tab").runs((*board).toList).offered("keep the filter", always),
		bind(onFilter, "Esc", "esc", "ctrl+c").runs((*board).clearFilter).offered("all chats", always),
		bind(onFilter, "↑ ↓", "up").runs(moves(-1)).offered("select", always),
		bind(onFilter, "", "down").runs(moves(1)),

		bind(onStop, "y", "y").runs((*board).stop).offered("stop it", always),
		bind(onStop, "n", "n").runs((*board).toList).offered("let it go on", always),
	}
}

func (b *board) press(pressed tea.KeyPressMsg) {
	b.notice = ""
	if b.panel != nil {
		b.panel.Update(pressed)
		return
	}
	if b.open != nil && b.focus == onList {
		b.open.Notify("")
	}
	i := slices.IndexFunc(b.keys, func(k binding) bool { return k.on&b.focus != 0 && key.Matches(pressed, k.Binding) })
	if b.focus == onList && b.isTyped(pressed, i >= 0) {
		return
	}
	b.fulfil()
	switch {
	case b.focus == onDraft && (i < 0 || b.open.Takes(pressed)):
		b.Do(b.open.Update(pressed))
	case i >= 0:
		b.keys[i].do(b, pressed)
	case b.focus == onFilter:
		b.typeFilter(pressed)
	case b.focus == onStop:
		b.toList()
		b.isTyped(pressed, false)
	}
}

// paste is never run as keys.
func (b *board) paste(pasted tea.PasteMsg) {
	b.intent = intent{}
	switch {
	case b.panel != nil:
		b.panel.Update(pasted)
	case b.focus == onFilter:
		b.typeFilter(pasted)
	default:
		b.write()
		if b.focus == onDraft {
			b.Do(b.open.Update(pasted))
		}
	}
}

// offered are the keys that matter now.
func (b *board) offered() (keys []key.Binding) {
	if b.panel != nil {
		return b.panel.Keys()
	}
	for _, k := range b.keys {
		if k.on&b.focus != 0 && k.matters != nil && k.matters(b) {
			keys = append(keys, key.NewBinding(key.WithKeys(k.Help().Key), key.WithHelp(k.Help().Key, k.Help().Desc)))
		}
	}
	return keys
}

func always(*board) bool       { return true }
func isAway(b *board) bool     { return b.away }
func hasChat(b *board) bool    { return b.list.current() != nil }
func hasDraft(b *board) bool   { return !b.open.Empty() }
func isFiltered(b *board) bool { return len(b.list.filter) > 0 }
func isScrolled(b *board) bool { return b.open != nil && b.open.sheet.anchor != nil }

func othersInNeed(b *board) bool {
	next := b.list.nextInNeed()
	return next != nil && next != b.list.current()
}

// detail makes a condition of one on the open chat.
func detail(holds func(*messages.Detail) bool) func(*board) bool {
	return func(b *board) bool { return b.open != nil && b.open.Online() && holds(b.open.Detail()) }
}

func hasSteer(d *messages.Detail) bool    { return len(d.Steers) > 0 }
func canWithdraw(d *messages.Detail) bool { return hasSteer(d) && d.Withdraws }
func canResume(d *messages.Detail) bool   { return d.CutOff != "" || d.WaitsFor != "" || d.QueuePaused }
func isInTurn(d *messages.Detail) bool    { return d.Turn != nil && len(d.Pending) == 0 }
