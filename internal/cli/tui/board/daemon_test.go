package board

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors"
	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/panel"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const frameTime = 100 * time.Millisecond

// live is a screen on a daemon in the same bubble.
type live struct {
	*testing.T
	screen
	// other is a script's connection, and conn the screen's latest.
	other *client.Client
	conn  atomic.Pointer[client.Client]
	down  atomic.Bool
	// follows counts the times that a chat was followed with nobody looking.
	follows atomic.Int64
	cwd     string
}

func withDaemon(t *testing.T, test func(*live)) {
	synctest.Test(t, func(t *testing.T) {
		l := &live{T: t, cwd: t.TempDir()}
		system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
		config := acpmux.Config{Home: t.TempDir(), Env: []string{}, DefaultHarness: "demo", Middleware: []actor.ReceiverMiddleware{l.count}}
		daemon, err := acpmux.Spawn(system.Root, config, zerolog.Nop())
		require.NoError(t, err)
		defer func() { assert.NoError(t, daemon.Stop(context.Background())) }()
		l.other, err = daemon.Connect(t.Context(), client.Options{})
		require.NoError(t, err)
		l.screen = newScreen(t, func(ctx context.Context, _ bool, onEvent func(messages.Event)) (*client.Client, error) {
			if l.down.Load() {
				return nil, follow.ErrAway
			}
			conn, err := daemon.Connect(ctx, client.Options{OnEvent: onEvent})
			l.conn.Store(conn)
			return conn, err
		})
		defer l.Link.Close()
		l.Link.Chats(l.listed)
		test(l)
	})
}

func (l *live) count(next actor.ReceiverFunc) actor.ReceiverFunc {
	return func(ctx actor.ReceiverContext, envelope *actor.MessageEnvelope) {
		if call, ok := envelope.Message.(*mail.Call); ok {
			if look, ok := call.Request.(*mail.Look); ok && look.Then == mail.Hidden {
				l.follows.Add(1)
			}
		}
		next(ctx, envelope)
	}
}

// runFor does what a program does: the link's work, the frames, and the timers.
func (l *live) runFor(d time.Duration) {
	for over, frames := time.After(d), time.Tick(frameTime); ; {
		select {
		case work := <-l.Link.Work():
			work()
		case <-frames:
			l.Update(woken{})
			l.Draw()
		case <-over:
			return
		}
	}
}

// do presses keys, and lets a second pass.
func (l *live) do(keys ...string) {
	l.keys(keys...)
	l.runFor(time.Second)
}

// start makes a chat and prompts it, as a script that does not wait.
func (l *live) start(name, prompt string) (id string) {
	opened, err := l.other.NewChat(l.Context(), messages.NewChat{Cwd: l.cwd, Options: messages.ChatOptions{Name: name}})
	require.NoError(l, err)
	l.prompt(opened.SessionID, prompt)
	return opened.SessionID
}

func (l *live) prompt(id, text string) {
	_, err := l.other.Start(l.Context(), messages.Prompt{SessionID: id, Blocks: messages.Text(text)})
	require.NoError(l, err)
	l.runFor(frameTime)
	require.NoError(l, l.other.Call(l.Context(), messages.Detach{SessionID: id}, nil))
}

func (l *live) info(id string) (detail messages.Detail) {
	require.NoError(l, l.other.Call(l.Context(), messages.GetInfo{SessionID: id}, &detail))
	return detail
}

func TestOnlyGoingIntoAChatMarksItRead(t *testing.T) {
	withDaemon(t, func(l *live) {
		first, second := l.start("first", "SLEEP 0.5 THEN SAY one"), l.start("second", "SLEEP 0.5 THEN SAY two")
		l.do()
		l.do("g")
		assert.Contains(l, l.text(), "│ two ")
		l.do("j")
		assert.Contains(l, l.text(), "│ one ")
		assert.True(l, l.info(first).Unread)
		assert.True(l, l.info(second).Unread)

		l.do("<pgup>")
		assert.False(l, l.info(first).Unread)
		assert.Equal(l, []string{"To look at 2", "● second unread", "▌· first now"}, l.column(), "it moves only once it is left")
		l.prompt(first, "SLEEP 0.5")
		l.do()
		assert.True(l, l.info(first).Unread, "the look has not lasted")

		l.do("<enter>", "SAY again", "<enter>")
		assert.False(l, l.info(first).Unread)
		for _, leaves := range []tea.Msg{tea.BlurMsg{}, namedKeys["<esc>"]} {
			l.do("SLEEP 1.5", "<enter>")
			assert.False(l, l.info(first).Unread)
			l.Update(leaves)
			l.do()
			assert.True(l, l.info(first).Unread)
		}
		assert.True(l, l.info(second).Unread)
	})
}

func TestAHeldKeyReadsOnlyWhereItBeginsAndEnds(t *testing.T) {
	withDaemon(t, func(l *live) {
		for i := range 8 {
			l.start(fmt.Sprint("chat", i), "SAY hello")
		}
		l.do()
		l.do("g")
		l.follows.Store(0)
		for range 7 {
			l.keys("j")
			l.runFor(30 * time.Millisecond)
		}
		l.do()
		assert.Contains(l, l.text(), "│ hello ")
		assert.EqualValues(l, 2, l.follows.Load())
	})
}

func TestAnAnswerGoesOnlyToWhatWasSeen(t *testing.T) {
	withDaemon(t, func(l *live) {
		first, second := l.start("first", "BASH rm one THEN BASH rm again"), l.start("second", "BASH rm two")
		asked := func(id string) string { return ask.Subject(l.info(id).Pending[0].Request) }
		l.do()
		l.keys("<tab>")
		l.runFor(ask.Glance / 2)
		l.do("y")
		assert.Equal(l, "rm two", asked(second), "it had only just come under the cursor")

		l.do("?")
		l.do("?y")
		assert.Equal(l, "rm two", asked(second), "it was covered")

		l.do("<tab>")
		assert.Contains(l, l.text(), "y allow")
		l.keys("y")
		l.runFor(ask.Glance / 2)
		l.do("y")
		assert.Equal(l, "rm again", asked(first), "a doubled key answers once")

		require.NoError(l, l.other.Call(l.Context(), messages.Kill{SessionID: first, Purge: true}, nil))
		l.runFor(ask.Glance / 2)
		l.do("y")
		assert.Equal(l, "rm two", asked(second), "it has taken the place of a deleted chat")
		l.do("n")
		assert.Empty(l, l.info(second).Pending)
	})
}

func TestASentenceTypedIntoTheListChangesNoChat(t *testing.T) {
	withDaemon(t, func(l *live) {
		asking, busy, idle := l.start("asking", "BASH make"), l.start("busy", "SLEEP 600"), l.start("idle", "SAY done")
		flowing := l.start("flowing", "WORKFLOW audit secs=600")
		for id, sentences := range map[string][]string{
			asking: {"please wait", "use tabs", "always", "a test", "hey"},
			busy:   {"Can you", "why a proxy", "xray"},
			idle:   {"explain", "keep", "so, e"},
		} {
			for _, sentence := range sentences {
				l.choose(id, false)
				l.do()
				for _, letter := range sentence {
					l.keys(string(letter))
					<-time.After(wordGap / 2)
					l.Update(woken{})
				}
				if l.panel == nil {
					assert.Contains(l, l.text(), "press Enter to write", sentence)
				}
				l.keys("<esc>")
			}
		}
		l.do()
		assert.Len(l, l.info(asking).Pending, 1)
		assert.Equal(l, messages.StatusRunning, l.info(busy).Status)
		assert.False(l, l.info(idle).Archived)
		assert.Equal(l, 1, l.info(flowing).Workflows)
		assert.Len(l, l.list.entries(), 4)

		l.choose(busy, false)
		l.do()
		l.keys("C", "<tab>")
		l.do()
		assert.Equal(l, messages.TurnCancelled, l.info(busy).LastTurn.Status, "a key that types nothing shows that it was meant")
		l.do("a")
		assert.Empty(l, l.info(asking).Pending)
	})
}

func TestAlertsTellOfAChatThatIsOnlySelected(t *testing.T) {
	withDaemon(t, func(l *live) {
		id := l.start("chat", "SLEEP 0.5")
		l.do()
		l.do("<enter>")
		l.prompt(id, "SLEEP 0.5")
		l.do()
		l.runFor(2 * time.Second)
		l.do("<esc>")
		l.prompt(id, "SLEEP 0.5 THEN BASH make")
		l.runFor(2 * time.Second)
		past, err := l.other.WatchAlerts(l.Context(), messages.WatchAlerts{Since: 1})
		require.NoError(l, err)
		var seen []bool
		for _, alert := range past.Alerts {
			seen = append(seen, alert.Seen)
		}
		assert.Equal(l, []bool{false, true, false}, seen)
	})
}

func TestTheLastFrameSaysHowToAnswer(t *testing.T) {
	withDaemon(t, func(l *live) {
		l.start("chat", "SAY hello")
		l.do("<enter>", "BASH make")
		l.keys("<enter>")
		l.runFor(ask.Glance / 2)
		view, again := l.Draw()
		for again < time.Second {
			<-time.After(again)
			view, again = l.Draw()
		}
		assert.Contains(l, view.Content, "Allow make?")
	})
}

func TestStoppingAsksAndArchivingIsUndone(t *testing.T) {
	withDaemon(t, func(l *live) {
		id := l.start("busy", "SLEEP 60")
		l.do("e")
		assert.False(l, l.info(id).Archived)
		l.do("xx", "<esc>")
		assert.Equal(l, messages.StatusRunning, l.info(id).Status)
		l.do("xy")
		assert.Equal(l, messages.StatusClosed, l.info(id).Status)
		l.do("e")
		assert.Equal(l, []string{"Idle 1", "▌· busy archived"}, l.column())
		l.do("e")
		assert.False(l, l.info(id).Archived)
	})
}

func TestAHitOpensInAnArchivedChat(t *testing.T) {
	withDaemon(t, func(l *live) {
		id := l.start("old", "SAY a needle")
		l.prompt(id, "COUNT 400")
		l.start("new", "SAY hay")
		l.do()
		require.NoError(l, l.other.Call(l.Context(), messages.SetArchived{SessionID: id, Archived: true}, nil))
		found, err := l.other.Find(l.Context(), messages.Find{SessionID: id, Text: "needle"})
		require.NoError(l, err)
		l.do()
		require.Equal(l, "new", l.name())
		l.closePanel(panel.Outcome{SessionID: id, Seq: found.Matches[1].Seq, Text: "needle"})
		l.do()
		assert.Contains(l, l.text(), "┃a needle")
		l.do("<end>")
		assert.Contains(l, l.text(), " 400")
		l.do("g")
		assert.NotContains(l, l.text(), "old")
	})
}

func TestTheListAndAPromptOutlastAConnection(t *testing.T) {
	withDaemon(t, func(l *live) {
		first, gone := l.start("first", "SAY one"), l.start("gone", "SAY two")
		l.do()
		l.down.Store(true)
		require.NoError(l, l.conn.Load().Close())
		l.do()
		assert.Contains(l, l.text(), "waiting for the daemon")
		l.do("<enter>", "SLEEP 0.5", "<enter>", "<esc>", "f", "gone", "<esc>")
		l.start("late", "ASK")
		require.NoError(l, l.other.Call(l.Context(), messages.Kill{SessionID: gone, Purge: true}, nil))
		l.down.Store(false)
		l.runFor(2 * time.Second)
		assert.Contains(l, l.text(), "the daemon is back")
		assert.Equal(l, 2, l.info(first).TurnCount)
		assert.Equal(l, []string{"Waiting for you 1", "? late asks", "To look at 1", "▌● first unread"}, l.column())
	})
}
