package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// What the footer offers in the list, and in the composer.
const (
	inList     = "q leave"
	inComposer = "Esc back to the list"
)

const anyColour = `\x1b\[(\d*;)*([349][0-8]|10[0-7])([;:][\d;:]*)?m`

// openBoard starts the full-screen view at 80×24, and waits for texts on it.
func openBoard(t *testing.T, r *rig.Rig, texts ...string) *rig.Terminal {
	t.Helper()
	board := r.Terminal(80, 24, "attach")
	require.True(t, board.Shows(append(texts, inList)...).Alternate)
	return board
}

// chatBox is the title of a chat's side of the screen.
func chatBox(name string) string { return "╭─ " + name + " ─" }

// awaitFrame waits until the view's boxes fill a size exactly.
func awaitFrame(board *rig.Terminal, columns, rows int) *rig.Screen {
	return board.Await(fmt.Sprintf("fill %d×%d", columns, rows), func(s *rig.Screen) bool {
		return len(s.Lines) == rows && strings.HasSuffix(s.Lines[rows-2], "╯") && len([]rune(s.Lines[rows-2])) == columns &&
			strings.HasSuffix(s.Lines[1], "╮") && len([]rune(s.Lines[1])) == columns
	})
}

func TestBoardAnswersAPermissionInASecondChatAndPassesOverAThird(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	r.OK("new", "-d", "-m", "demo", "-n", "unseen", "BASH fetch THEN SAY news")
	unseen := c.Find("unseen")
	unseen.Until(messages.UntilPermission)
	r.OK("session", "allow", "unseen")
	second, first := c.Named("second"), c.Named("first")
	board := openBoard(t, r, "1 to look at")
	board.Type("g")
	board.Shows(chatBox("unseen"), "news")
	board.Type("ffirst", rig.Enter)
	board.Shows(chatBox("first"))
	board.Type(rig.Esc, rig.Enter, "my draft")
	board.Shows("> my draft", inComposer)

	asked := second.Send("BASH make THEN BASH deploy")
	board.Shows("1 waiting")
	board.Type(" may stay") // its letters would answer in the list
	screen := board.Shows("> my draft may stay", chatBox("first"))
	assert.Equal(t, 1, screen.Bells)
	assert.Less(t, strings.Index(screen.String(), " second"), strings.Index(screen.String(), " unseen"), "it is listed first")

	board.Type(rig.Esc, rig.Tab)
	board.Shows(chatBox("second"), "Permission needed: make", "y allow")
	board.Type("y")
	board.Shows("Permission needed: deploy", "n deny")
	board.Type("n")
	asked.Result()
	board.Shows("✓ make", "rejected: deploy")
	board.Type("ffirst", rig.Enter)
	board.Shows(chatBox("first"), "my draft may stay")
	board.Type("q")

	assert.False(t, board.Exits(0).Alternate)
	assert.Regexp(t, anyColour, board.Raw())
	assert.Empty(t, first.Log(record.KindUserMessage))
	assert.True(t, unseen.Info().Unread, "the selection has only rested on it")
}

func TestClaudeIsSteeredAndASteerWithdrawnOnTheBoard(t *testing.T) {
	r := rig.Claude(t)
	chat := r.Up().Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll})
	board := openBoard(t, r, chatBox("a"))
	board.Type(rig.Enter, "GATE g ALSO BASH true", rig.Enter)
	board.Shows("Waiting.")
	board.Type("regretted", rig.Enter)
	board.Shows("not read yet")
	board.Type(rig.Ctrl('x'))
	board.Shows("taken back", "> regretted")
	board.Lacks("not read yet")
	board.Type(rig.Ctrl('c'), "doubted", rig.Enter, rig.Esc)
	board.Shows("not read yet", "Ctrl-X withdraw")
	board.Type(rig.Ctrl('x'))
	board.Shows("taken back", "> doubted")
	board.Lacks("not read yet")
	board.Type(rig.Enter, rig.Ctrl('c'), "meant", rig.Enter)
	board.Shows("> meant", "not read yet")
	r.Model.Open("g")
	board.Shows("Steer: meant")
	board.Type(rig.Ctrl('d'))
	board.Exits(0)

	assert.Len(t, chat.Log(record.KindSteerWithdrawn), 2)
	assert.Len(t, chat.Log(record.KindSteerRead), 1)
	assert.Equal(t, []bool{false, false, true}, []bool{r.Model.Saw("regretted"), r.Model.Saw("doubted"), r.Model.Saw("meant")})
}

func TestBoardIsResizedAndTakesAPasteAsText(t *testing.T) {
	r := rig.Demo(t)
	chat := r.Up().Named("a")
	words := strings.TrimSpace(strings.Repeat("word ", 18))
	chat.Say("SAY " + words)
	board := openBoard(t, r, chatBox("a"), "word word")
	assert.NotContains(t, awaitFrame(board, 80, 24).String(), words)

	const pasted = "SAY quit\n\tx y\n日本語\nthe last line"
	board.Paste(pasted) // in the list, where each of its letters is a key
	board.Shows("> SAY quit", "日本語", "the last line", inComposer)
	for _, size := range [][2]int{{160, 50}, {40, 12}, {1, 1}, {140, 30}} {
		board.Resize(size[0], size[1])
		if size[0] > 1 {
			awaitFrame(board, size[0], size[1])
			board.Shows("the last line")
		}
	}
	board.Shows(words, "╭─ Chats")
	require.Len(t, chat.Log(record.KindUserMessage), 1, "a paste sends nothing")
	board.Type(rig.Enter)
	assert.Contains(t, string(chat.Await(record.KindUserMessage, "SAY quit").Msg), string(jsonx.Must(pasted)))
	board.Type(rig.Esc, "?")
	board.Shows("go to the next that waits")
	board.Type("\x1b") // as most terminals send it
	board.Shows(inList)
	board.Type("q")
	board.Exits(0)
}

func TestBoardRidesOutARestartAndACrash(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"agentGraceMs": 60_000})
	c := r.Up()
	agent := c.Named("a").Info().AgentPID
	board := openBoard(t, r, chatBox("a"))
	board.Type(rig.Enter, "BASH make THEN SAY built", rig.Enter)
	board.Shows("Permission needed: make")
	board.Type("SAY my draft")

	r.OK("daemon", "restart")
	r.OK("session", "rename", "a", "b") // which shows once the view is back
	board.Shows(chatBox("b"), "> SAY my draft")
	board.Type(rig.Esc)
	board.Shows("y allow")
	board.Type("y")
	board.Shows("✓ make", "│ built")

	r.SignalDaemon(syscall.SIGKILL)
	board.Shows("waiting for the daemon")
	board.Type(rig.Enter, " was kept", rig.Enter)
	board.Shows("sending: SAY my draft was kept")
	c = r.Up()
	c.Named("later")
	board.Shows("│ my draft was kept", "later")
	shown := board.Lacks("waiting for the daemon").String()
	assert.Equal(t, 1, strings.Count(shown, "✓ make"), shown)
	board.Type(rig.Esc, "q")
	board.Exits(0)

	chat := c.Find("b")
	chat.Until(messages.UntilReady)
	assert.Equal(t, []string{"completed", "completed"}, endings(t, chat))
	assert.Equal(t, agent, chat.Info().AgentPID)
}

func TestBoardAndItsPanelsShowNoColourAndNoControlCharacterOfAnAgent(t *testing.T) {
	// A new title, a clipboard write, a link, a colour, a reset, a sequence of 8 bits, and reversed text.
	hostile := []string{"\x1b]0;pwn\a", "\x1b]52;c;eA==\a", "\x1b]8;;x:\a", "\x1b[45m", "\x1bc", "\u009b2J", "\u202e"}
	text := "<" + strings.Join(hostile, "") + ">"
	r := rig.Demo(t)
	r.Env = append(r.Env, "NO_COLOR=1")
	repo := rig.NewRepository(t, r.Work)
	repo.Write("kept", "kept\n")
	repo.Commit("first")
	chat := r.Up().Named("a")
	repo.Write(text, text+"\n")
	chat.Say("WORKFLOW " + text + " secs=600 THEN THINK " + text + " THEN TODO " + text + " THEN SAY " + text)
	chat.Send("BASH " + text)

	const marked = "<␛]0;pwn␇"
	board := openBoard(t, r, "y allow", "needed: "+marked)
	for _, panel := range []struct{ keys, shows string }{
		{"w", "a     " + marked}, {"d", "+ " + marked}, {"u", "COST"}, {"/pwn", "«pwn»␇"}, {"?", "open usage"},
	} {
		board.Type(panel.keys)
		board.Shows(panel.shows, "Esc close")
		board.Type(rig.Esc)
	}
	board.Type("c", rig.Tab)
	board.Paste("/" + strings.Join(hostile[len(hostile)-2:], "") + "nowhere")
	board.Type(rig.Enter)
	board.Shows("not made: ")
	board.Type(rig.Esc, "q")
	board.Exits(0)

	raw := board.Raw()
	assert.Empty(t, slices.DeleteFunc(hostile, func(sequence string) bool { return !strings.Contains(raw, sequence) }))
	assert.NotRegexp(t, anyColour, raw)
}
