package board

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// screen is a board of 80 by 24 without colour.
type screen struct{ *board }

type dialer func(context.Context, bool, func(messages.Event)) (*client.Client, error)

func newScreen(t testing.TB, dial dialer) screen {
	out := term.NewConsole(io.Discard, io.Discard, func(string) string { return "" }).Out
	b := newBoard(t.Context(), Setup{Setup: tui.Setup{Out: out}, Path: func(path string) string { return path }})
	b.Link = follow.New(t.Context(), follow.Options{Dial: dial, OnEvent: b.Hear, Patience: follow.Forever})
	t.Cleanup(b.Link.Close)
	b.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	return screen{b}
}

// listing is a screen with no daemon, which has been told of some chats.
func listing(t testing.TB, chats ...messages.Summary) screen {
	s := newScreen(t, func(context.Context, bool, func(messages.Event)) (*client.Client, error) { return nil, follow.ErrAway })
	s.listed(&messages.ChatList{Sessions: chats}, nil)
	return s
}

func summary(name string, minutesAgo int, change ...func(*messages.Summary)) messages.Summary {
	chat := messages.Summary{SessionID: "id-" + name, Name: name, CreatedAt: time.Now().Add(-time.Duration(minutesAgo) * time.Minute).UnixMilli()}
	for _, do := range change {
		do(&chat)
	}
	return chat
}

func many(n int) (chats []messages.Summary) {
	for i := range n {
		chats = append(chats, summary(fmt.Sprintf("chat-%04d", i), i))
	}
	return chats
}

func asks(chat *messages.Summary) { chat.PendingPermissions = 1 }

func (s screen) tell(chat messages.Summary) {
	s.Hear(&messages.ChatChanged{SessionID: chat.SessionID, Session: chat})
}

var namedKeys = map[string]tea.KeyPressMsg{
	"<enter>": {Code: tea.KeyEnter}, "<esc>": {Code: tea.KeyEscape}, "<tab>": {Code: tea.KeyTab}, "<end>": {Code: tea.KeyEnd},
	"<pgup>": {Code: tea.KeyPgUp}, "<pgdown>": {Code: tea.KeyPgDown}, "<ctrl+x>": {Code: 'x', Mod: tea.ModCtrl},
}

// keys presses named keys, and the letters of any other text.
func (s screen) keys(texts ...string) {
	for _, text := range texts {
		if named, ok := namedKeys[text]; ok {
			s.Update(named)
			continue
		}
		for _, letter := range text {
			s.Update(tea.KeyPressMsg{Code: unicode.ToLower(letter), Text: string(letter)})
		}
	}
}

func (s screen) text() string {
	view, _ := s.Draw()
	return view.Content
}

// column is the list's lines that are not blank, with single spaces.
func (s screen) column() (lines []string) {
	for line := range strings.SplitSeq(s.text(), "\n") {
		if cells := strings.Split(line, "│"); len(cells) > 2 && cells[0] == "" && strings.TrimSpace(cells[1]) != "" {
			lines = append(lines, strings.Join(strings.Fields(cells[1]), " "))
		}
	}
	return lines
}

func (s screen) name() string { return s.list.current().Name }
