package follow_test

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors"
	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// owner is the goroutine that owns a client, with a daemon in the same bubble whose connections it can cut.
type owner struct {
	*testing.T
	*follow.Client
	system *actor.ActorSystem
	daemon *acpmux.Daemon
	// other is a connection that is never cut, and conn the client's latest.
	other, conn *client.Client
	// down fails each dial.
	down atomic.Bool
	// deadly makes each prompt crash its chat, and crashes counts those.
	deadly  atomic.Bool
	crashes atomic.Int64
	dialed  chan *client.Client
	chat    string
	events  []messages.Event
}

func withOwner(t *testing.T, options follow.Options, test func(*owner)) {
	synctest.Test(t, func(t *testing.T) {
		quiet := actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) })
		o := &owner{T: t, system: actor.NewActorSystem(quiet), dialed: make(chan *client.Client, 100)}
		var err error
		config := acpmux.Config{Home: t.TempDir(), Env: []string{}, DefaultHarness: "demo", Middleware: []actor.ReceiverMiddleware{o.middleware}}
		o.daemon, err = acpmux.Spawn(o.system.Root, config, zerolog.Nop())
		require.NoError(t, err)
		defer func() { assert.NoError(t, o.daemon.Stop(context.Background())) }()
		o.other, err = o.daemon.Connect(t.Context(), client.Options{})
		require.NoError(t, err)
		opened, err := o.other.NewChat(t.Context(), messages.NewChat{Cwd: t.TempDir()})
		require.NoError(t, err)
		o.chat = opened.SessionID

		options.OnEvent = func(event messages.Event) { o.events = append(o.events, event) }
		options.Dial = func(ctx context.Context, _ bool, onEvent func(messages.Event)) (*client.Client, error) {
			if o.down.Load() {
				return nil, follow.ErrAway
			}
			conn, err := o.daemon.Connect(ctx, client.Options{OnEvent: onEvent})
			o.dialed <- conn
			return conn, err
		}
		o.Client = follow.New(t.Context(), options)
		defer o.Close()
		_, err = o.Connect(t.Context())
		require.NoError(t, err)
		test(o)
	})
}

func (o *owner) middleware(next actor.ReceiverFunc) actor.ReceiverFunc {
	return func(ctx actor.ReceiverContext, envelope *actor.MessageEnvelope) {
		if call, ok := envelope.Message.(*mail.Call); ok && o.deadly.Load() {
			if _, ok := call.Request.(*messages.Prompt); ok {
				o.crashes.Add(1)
				panic("injected")
			}
		}
		if call, ok := envelope.Message.(*mail.Call); ok {
			if watch, ok := call.Request.(*messages.WatchChats); ok {
				watch.Limit = 2
			}
		}
		next(ctx, envelope)
	}
}

func (o *owner) runFor(d time.Duration) {
	for over := time.After(d); ; {
		select {
		case work := <-o.Work():
			work()
		case <-over:
			return
		}
	}
}

func (o *owner) cut() {
	for len(o.dialed) > 0 {
		o.conn = <-o.dialed
	}
	require.NoError(o, o.conn.Close())
}

type outcome[Result any] struct {
	times  int
	result *Result
	err    error
}

func ask[Result any](o *owner, request messages.Request) *outcome[Result] {
	got := &outcome[Result]{}
	follow.Ask(o.Client, request, func(result *Result, err error) { got.times, got.result, got.err = got.times+1, result, err })
	return got
}

func (o *owner) prompt(text string) *outcome[messages.PromptResult] {
	return ask[messages.PromptResult](o, messages.Prompt{SessionID: o.chat, Blocks: messages.Text(text)})
}

// heard checks that the records came once and in order, and returns their text and the number of acceptances.
func (o *owner) heard() (text string, accepted int) {
	last := int64(0)
	for _, event := range o.events {
		switch e := event.(type) {
		case *messages.Record:
			require.True(o, last == 0 || e.Seq == last+1, "record %d after %d", e.Seq, last)
			last, text = e.Seq, text+e.ReplyText()
		case *messages.PromptAccepted:
			assert.False(o, e.Duplicate)
			accepted++
		}
	}
	return text, accepted
}

func (o *owner) turns() int {
	info, err := o.other.GetInfo(o.Context(), messages.GetInfo{SessionID: o.chat})
	require.NoError(o, err)
	return info.TurnCount
}

func TestATurnIsFollowedOnceAcrossLostConnections(t *testing.T) {
	for name, patience := range map[string]time.Duration{"patient": follow.Forever, "impatient": 0} {
		t.Run(name, func(t *testing.T) {
			withOwner(t, follow.Options{Patience: patience}, func(o *owner) {
				turn := o.prompt("SLOW 10")
				for range 4 {
					o.runFor(2 * time.Second)
					o.cut()
				}
				o.runFor(time.Minute)
				require.NoError(o, turn.err)
				assert.Equal(o, 1, turn.times)
				assert.False(o, turn.result.Outcome.Duplicate)
				text, accepted := o.heard()
				whole, err := o.other.Ask(o.Context(), messages.Prompt{
					SessionID: o.chat, Blocks: messages.Text("again"), Options: messages.PromptOptions{PromptID: turn.result.Outcome.PromptID},
				})
				require.NoError(o, err)
				assert.Equal(o, whole.Text, text)
				assert.Equal(o, []int{1, 1}, []int{accepted, o.turns()})
			})
		})
	}
}

func TestWhatIsAskedWhileTheDaemonIsAwayWaitsAndKeepsItsOrder(t *testing.T) {
	withOwner(t, follow.Options{Patience: follow.Forever}, func(o *owner) {
		o.down.Store(true)
		o.cut()
		first, second := o.prompt("SAY one"), o.prompt("SAY two")
		o.runFor(time.Minute)
		assert.True(o, first.times == 0 && o.Owes())
		o.down.Store(false)
		o.runFor(time.Minute)
		require.NoError(o, errors.Join(first.err, second.err))
		text, _ := o.heard()
		assert.Equal(o, "onetwo", text)
		assert.False(o, o.Owes())
	})
}

func TestAnImpatientClientFailsAtOnceWithoutADaemon(t *testing.T) {
	withOwner(t, follow.Options{}, func(o *owner) {
		turn := o.prompt("HANG")
		o.runFor(time.Second)
		o.down.Store(true)
		o.cut()
		o.runFor(time.Millisecond)
		assert.ErrorIs(o, turn.err, client.ErrClosed)
	})
}

func TestOnlyWhatTheTableAllowsIsRepeated(t *testing.T) {
	for _, eager := range []bool{false, true} {
		withOwner(t, follow.Options{Patience: follow.Forever, Eager: eager}, func(o *owner) {
			o.cut() // the client has not noticed yet
			safe := ask[messages.Detail](o, messages.GetInfo{SessionID: o.chat})
			harmless := ask[messages.QueueRemoved](o, messages.RemoveQueued{SessionID: o.chat, PromptID: "p"})
			never := ask[messages.Killed](o, messages.Kill{SessionID: o.chat, Purge: true})
			o.runFor(time.Minute)
			assert.Equal(o, []int{1, 1, 1}, []int{safe.times, harmless.times, never.times})
			assert.NoError(o, safe.err)
			assert.Equal(o, eager, harmless.err == nil)
			assert.ErrorIs(o, never.err, client.ErrClosed)
		})
	}
}

func TestAPromptThatItsChatsRestartCutOffLearnsItsEnding(t *testing.T) {
	for patience, want := range map[time.Duration]string{0: "chat_restarted", time.Minute: "outcome_unknown"} {
		withOwner(t, follow.Options{Patience: patience}, func(o *owner) {
			turn := o.prompt("HANG")
			o.runFor(time.Second)
			actors, err := o.daemon.Actors(o.Context(), o.chat)
			require.NoError(o, err)
			o.system.Root.Stop(actors.Session)
			o.runFor(time.Hour)
			var refusal *messages.Error
			require.ErrorAs(o, turn.err, &refusal)
			assert.Equal(o, want, refusal.Reason())
			assert.Equal(o, patience == 0, refusal.Outage() != "", "a turn's ending is a verdict")
			assert.Equal(o, 1, o.turns())
		})
	}
}

func TestAPromptThatCrashesItsChatIsGivenUp(t *testing.T) {
	withOwner(t, follow.Options{Patience: follow.Forever}, func(o *owner) {
		o.deadly.Store(true)
		turn := o.prompt("SAY hi")
		o.runFor(time.Hour)
		assert.ErrorContains(o, turn.err, "restarted")
		assert.EqualValues(o, 3, o.crashes.Load())
	})
}

func TestAListOfSeveralPagesHasEachChatOnceThoughItChangesMeanwhile(t *testing.T) {
	for steps := range 2 {
		withOwner(t, follow.Options{Patience: follow.Forever}, func(o *owner) {
			ids := []string{o.chat}
			for range 6 {
				o.runFor(time.Second)
				opened, err := o.other.NewChat(o.Context(), messages.NewChat{Cwd: o.TempDir()})
				require.NoError(o, err)
				ids = append(ids, opened.SessionID)
			}
			o.runFor(time.Second)
			var listed []string
			o.Chats(func(list *messages.ChatList, err error) {
				require.NoError(o, err)
				for _, chat := range list.Sessions {
					listed = append(listed, chat.SessionID)
				}
			})
			for range steps {
				(<-o.Work())()
			}
			// The oldest moves ahead of the cursor, and the newest goes from behind it.
			_, err := o.other.Prompt(o.Context(), messages.Prompt{SessionID: ids[0], Blocks: messages.Text("SAY up")})
			require.NoError(o, err)
			require.NoError(o, o.other.Call(o.Context(), messages.Kill{SessionID: ids[6], Purge: true}, nil))
			o.runFor(time.Second)
			assert.ElementsMatch(o, ids[:6], listed)
		})
	}
}

func TestRowsAreReadAgainBackToWhereTheOwnerWas(t *testing.T) {
	withOwner(t, follow.Options{Patience: follow.Forever}, func(o *owner) {
		var rows []messages.Row
		var states []bool
		o.Rows(o.chat, func() int64 { return 1 }, func(page *messages.Transcript, err error) {
			states = append(states, err == nil)
			if err == nil {
				rows = page.Rows
			}
		})
		o.runFor(time.Second)
		o.down.Store(true)
		o.cut()
		for range 60 { // more rows than a page has
			_, err := o.other.Prompt(o.Context(), messages.Prompt{SessionID: o.chat, Blocks: messages.Text("SAY hi")})
			require.NoError(o, err)
		}
		o.down.Store(false)
		o.runFor(time.Minute)
		assert.Equal(o, []bool{true, false, true}, states)
		assert.Len(o, rows, 120)
	})
}
