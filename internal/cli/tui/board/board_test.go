package board

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestThoseThatWaitComeFirst(t *testing.T) {
	s := listing(t,
		summary("idle", 2),
		summary("hidden", 1, func(c *messages.Summary) { c.Archived = true }),
		summary("busy", 0, func(c *messages.Summary) { c.Turn, c.Unread = &messages.Turn{StartedAt: c.CreatedAt}, true }),
		summary("limited", 1, func(c *messages.Summary) { c.WaitsFor = messages.WaitsForLimit }),
		summary("done", 3, func(c *messages.Summary) { c.Unread = true }),
		summary("broken", 4, func(c *messages.Summary) { c.LastTurn = &messages.LastTurn{Status: messages.TurnFailed} }),
		summary("spent", 5, func(c *messages.Summary) { c.CutOff = messages.CutOffByBudget }),
		summary("blocked", 6, func(c *messages.Summary) { c.Queue = []messages.QueuedPrompt{{Held: true}} }),
		summary("killed", 7, func(c *messages.Summary) { c.Status = messages.StatusClosed }),
		summary("asker", 9000, asks),
	)
	assert.Equal(t, []string{
		"Waiting for you 1", "▌? asker asks",
		"To look at 4", "● done unread", "✗ broken failed", "! spent budget", "! blocked held",
		"Working 2", "▸ busy now", "‖ limited paused",
		"Idle 2", "· idle 2m", "· killed stopped",
	}, s.column())
	view, _ := s.Draw()
	assert.Contains(t, view.Content, "1 waiting · 4 to look at · 2 working · 2 idle")
	assert.Equal(t, "acpmux · needs you (1)", view.WindowTitle)
}

func TestTheSelectionStaysOnItsChat(t *testing.T) {
	chats := many(4)
	s := listing(t, chats...)
	s.keys("j")
	asks(&chats[3])
	s.tell(chats[3])
	chats[1].Name = "renamed"
	s.tell(chats[1])
	assert.Contains(t, s.column(), "▌· renamed 1m")

	s.Hear(&messages.ChatChanged{SessionID: chats[1].SessionID, Kind: "purged"})
	assert.Equal(t, "chat-0002", s.name(), "the next takes the place of one that is deleted")
	assert.Contains(t, s.text(), "renamed is gone")
}

func TestLettersStayInTheDraftOfAChatThatGoes(t *testing.T) {
	for name, goes := range map[string]func(screen){
		"deleted": func(s screen) { s.Hear(&messages.ChatChanged{SessionID: "id-a", Kind: "purged"}) },
		"deleted while the daemon was away": func(s screen) {
			s.listed(&messages.ChatList{Sessions: []messages.Summary{summary("b", 2)}}, nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := listing(t, summary("a", 1), summary("b", 2))
			s.keys("<enter>", "half a ")
			goes(s)
			s.keys("query", "<enter>")
			assert.Contains(t, s.text(), "> half a query")
			assert.Contains(t, s.text(), "not sent: the chat was deleted")
			s.keys("<esc>", "j")
			assert.Equal(t, []string{"Idle 1", "▌· b 2m"}, s.column())
			assert.True(t, s.drafted("id-a"), "its words are given back on leaving")
		})
	}
}

func TestTheChatsOfAHostThatIsAwayStayListedAndWaitForNobody(t *testing.T) {
	far := summary("far/a", 1, asks, func(c *messages.Summary) { c.SessionID = "far/id" })
	s := listing(t, far, summary("b", 2))
	s.listed(&messages.ChatList{Sessions: []messages.Summary{summary("b", 2)}, Unreachable: []string{"far"}}, nil)
	assert.Equal(t, []string{"Idle 2", "▌· far/a host away", "· b 2m"}, s.column())
	s.keys("xy")
	assert.Contains(t, s.text(), "not done: the host far is away")

	s.listed(nil, follow.ErrAway)
	s.listed(&messages.ChatList{Sessions: []messages.Summary{summary("b", 2)}}, nil)
	assert.Equal(t, "far/a", s.name(), "a new daemon has not heard of it yet")
	s.backAt = s.backAt.Add(-backTime)
	s.listed(&messages.ChatList{Sessions: []messages.Summary{summary("b", 2)}}, nil)
	assert.Contains(t, s.text(), "far/a is gone")
}

func TestTabGoesRoundThoseThatWait(t *testing.T) {
	s := listing(t, summary("a", 1, asks), summary("b", 2, asks), summary("c", 3, func(c *messages.Summary) { c.Unread = true }), summary("d", 4))
	var visited []string
	s.keys("fd", "<enter>")
	for range 3 {
		s.keys("<tab>")
		visited = append(visited, s.name())
	}
	assert.Equal(t, []string{"a", "b", "a"}, visited, "whatever the filter")
	s.tell(summary("a", 1))
	s.tell(summary("b", 2))
	s.keys("<tab>")
	assert.Equal(t, "c", s.name())
}

func TestFilterByNameOrTag(t *testing.T) {
	s := listing(t, summary("Web-login", 1), summary("api", 2, func(c *messages.Summary) { c.Tags = []string{"web"} }), summary("docs", 3))
	s.keys("G", "fWEB")
	assert.Equal(t, []string{"Idle 2", "▌· Web-login 1m", "· api 2m"}, s.column())
	s.keys("<esc>", "f#web")
	assert.Equal(t, []string{"Idle 1", "▌· api 2m"}, s.column())
	s.keys("qq", "<enter>", "<enter>", "xd")
	assert.Equal(t, []string{"No chat fits."}, s.column())
	s.keys("<esc>")
	assert.Len(t, s.column(), 4)
}

func TestAPasteIsNeverKeysAndEachChatKeepsItsDraft(t *testing.T) {
	s := listing(t, many(3*maxChats)...)
	s.keys("x")
	s.Update(tea.PasteMsg{Content: "y\njjq"})
	s.keys("<esc>")
	for range 2 * maxChats {
		s.keys("j", "<enter>", "<esc>")
	}
	assert.Contains(t, s.column(), "· chat-0000 draft")
	assert.Len(t, s.chats, maxChats+1)
	s.keys("g", "<enter>")
	assert.Regexp(t, `> y +│\n.*  jjq `, s.text())
}

func TestEveryKeyMeansOneThing(t *testing.T) {
	taken := map[string]focus{}
	s := listing(t)
	assert.Contains(t, s.text(), "Press c to make one")
	s.keys("?")
	for _, k := range keyTable() {
		for _, name := range k.Keys() {
			assert.Zero(t, taken[name]&k.on, name)
			assert.NotNil(t, k.do, name)
			taken[name] |= k.on
		}
		assert.Contains(t, s.text(), k.meaning, "80 by 24 has room for all")
	}
}

func TestAnySizeAndAnyText(t *testing.T) {
	const hostile = "\x1b]0;x\a\x1b[2J\u009b日本語\n\t"
	chats := many(40)
	chats[0] = summary(hostile, 0, asks, func(c *messages.Summary) {
		c.Cwd, c.Model, c.LastPrompt, c.Preview, c.Worktree = hostile, hostile, hostile, hostile, &messages.Worktree{Branch: hostile}
	})
	s := listing(t, chats...)
	s.list.unreachable = []string{hostile}
	for _, keys := range []string{"", "x", "n?", "?f日", "<esc>", "<enter>", strings.Repeat("long words ", 30)} {
		s.keys(keys)
		for _, size := range [][2]int{{0, 0}, {1, 1}, {80, 1}, {1, 24}, {leastWidth, leastHeight}, {sideBySide - 1, 9}, {sideBySide, leastHeight}, {80, 24}, {200, 50}} {
			s.Update(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
			view, _ := s.Draw()
			lines, where := strings.Split(view.Content, "\n"), fmt.Sprint(keys, size, "\n", view.Content)
			require.NotRegexp(t, `[\x00-\x09\x0b-\x1f\x{80}-\x{9f}]`, view.Content, where)
			require.Contains(t, []int{1, size[1]}, len(lines), where)
			for i, line := range lines {
				require.LessOrEqual(t, lipgloss.Width(line), size[0], where)
				require.True(t, i == 0 || i == len(lines)-1 || lipgloss.Width(line) == size[0], where)
			}
		}
		s.open.sheet.load(&messages.Transcript{Rows: []messages.Row{{Seq: 1, Kind: messages.RowReply, Text: strings.Repeat(hostile, 30)}}})
	}
}

// BenchmarkKeyAndFrame moves the selection, hears of a change that reorders the list, and draws.
func BenchmarkKeyAndFrame(b *testing.B) {
	for _, size := range []int{10, 1000, 10000} {
		b.Run(fmt.Sprint(size, "_chats"), func(b *testing.B) {
			chats := many(size)
			s := listing(b, chats...)
			s.Update(tea.WindowSizeMsg{Width: 120, Height: 40})
			for i := 0; b.Loop(); i++ {
				chat := &chats[i%size]
				chat.Unread = !chat.Unread
				s.tell(*chat)
				s.keys([]string{"j", "k"}[i/(size-1)%2])
				s.Draw()
			}
		})
	}
}
