// Package board is the full-screen view: the chats of the whole fleet with those that wait first,
// and beside them the selected one with its composer. Only that chat is followed, and with nobody looking until the person goes into it.
package board

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/panel"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Setup is what the view needs of its command.
type Setup struct {
	tui.Setup
	// StartDaemon starts one in place of a daemon that has gone. It runs on a goroutine of its own.
	StartDaemon func(context.Context) error
	// Path shortens a folder's path for a person.
	Path func(string) string
}

// focus is what has the keys.
type focus int

const (
	onList focus = 1 << iota
	onDraft
	onFilter
	onStop
)

type board struct {
	*tui.Program
	setup         Setup
	keys          []binding
	width, height int
	// blurred is set while the person is in another window.
	blurred bool

	list list
	// away is set while the list is not current, and backAt is when that last ended.
	away   bool
	backAt time.Time
	filter tui.Field

	// chats are those that were opened lately or hold the person's words, oldest first. open is the selected one, once it is followed.
	chats []*chat
	open  *chat
	// movedAt is when the selection last moved.
	movedAt time.Time

	focus focus
	// typing and intent keep a sentence that is typed into the list from acting.
	typing tui.Typing
	intent intent
	// panel, unless nil, has the screen and the keys. searched is the text of the last search.
	panel    panel.Panel
	searched string
	// notice is shown until the next key.
	notice string
}

// Run shows the view until the person leaves, which stops no chat.
func Run(ctx context.Context, setup Setup) error {
	b := newBoard(ctx, setup)
	b.Link.Chats(b.listed)
	err := b.Run(b)
	for _, c := range b.chats {
		for _, note := range c.Close() {
			setup.Out.Println(term.Bold.Of(term.Line(c.name)), term.Yellow.Of(": "+note))
		}
	}
	return err
}

func newBoard(ctx context.Context, setup Setup) *board {
	return &board{
		Program: tui.New(ctx, setup.Setup), setup: setup, keys: keyTable(), focus: onList,
		list: list{byID: map[string]*entry{}}, filter: tui.NewField("", maxFilter),
	}
}

// notStarted says why a daemon could not be started.
type notStarted string

// woken says that something may have waited long enough.
type woken struct{}

func (b *board) wakeIn(wait time.Duration) {
	b.Do(tea.Tick(wait, func(time.Time) tea.Msg { return woken{} }))
}

// Update implements [tui.View].
func (b *board) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		b.width, b.height = msg.Width, msg.Height
	case tea.FocusMsg:
		b.blurred = false
	case tea.BlurMsg:
		b.blurred = true
	case tea.KeyPressMsg:
		b.blurred = false
		b.press(msg)
	case tea.PasteMsg:
		b.paste(msg)
	case woken:
		if time.Since(b.movedAt) >= restTime {
			b.openSelected()
		}
		if time.Since(b.intent.at) >= wordGap {
			b.fulfil()
		}
	case notStarted:
		b.notice = string(msg)
	}
	b.look()
	return nil
}

// Hear implements [tui.View].
func (b *board) Hear(event messages.Event) {
	for _, c := range b.chats {
		c.Hear(event)
	}
	if b.panel != nil {
		b.panel.Hear(event)
	}
	changed, ok := event.(*messages.ChatChanged)
	if !ok || !b.list.loaded {
		return
	}
	before, selected := b.list.byID[changed.SessionID], b.list.current()
	b.holdOn()
	if changed.Kind == "purged" {
		b.list.purge(changed.SessionID)
	} else {
		now := newEntry(&changed.Session)
		b.list.change(now)
		if beginsToWait(before, now) {
			b.Ring()
		}
	}
	b.reselect(selected)
}

func (b *board) listed(all *messages.ChatList, err error) {
	if b.away && err == nil {
		b.backAt = time.Now()
	}
	if b.away = err != nil; b.away {
		return
	}
	before, selected, known := b.list.byID, b.list.current(), b.list.loaded
	if left := backTime - time.Since(b.backAt); left > 0 { // a new daemon has yet to hear of the other hosts
		if unheard := b.list.hostsMissingFrom(all); len(unheard) > 0 {
			all.Unreachable = append(all.Unreachable, unheard...)
			b.After(left, func() { b.Link.Chats(b.listed) })
		}
	}
	b.holdOn()
	b.list.load(all)
	for _, e := range b.list.sorted {
		if known && beginsToWait(before[e.SessionID], e) {
			b.Ring()
			break
		}
	}
	b.reselect(selected)
}

func beginsToWait(before, now *entry) bool {
	return now.PendingPermissions > 0 && (before == nil || now.PendingPermissions > before.PendingPermissions)
}
