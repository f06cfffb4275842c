package acpmux_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync/atomic"
	"testing"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors"
	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/demo"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// host is a daemon and all that its actor system publishes.
type host struct {
	*testing.T
	*client.Client
	system      *actor.ActorSystem
	daemon      *acpmux.Daemon
	failures    chan *supervision.Failure
	deadLetters chan *actor.DeadLetterEvent
}

func newHost(t *testing.T, cfg acpmux.Config) *host {
	h := &host{T: t, system: newSystem(), failures: make(chan *supervision.Failure, 100), deadLetters: make(chan *actor.DeadLetterEvent, 1000)}
	h.system.EventStream.Subscribe(func(event any) {
		switch e := event.(type) {
		case *supervision.Failure:
			h.failures <- e
		case *actor.DeadLetterEvent:
			h.deadLetters <- e
		}
	})
	cfg.Home, cfg.Env, cfg.DefaultHarness = cmp.Or(cfg.Home, t.TempDir()), []string{"BE_THE_DEMO=1"}, cmp.Or(cfg.DefaultHarness, "demo")
	var err error
	h.daemon, err = acpmux.Spawn(h.system.Root, cfg, zerolog.Nop())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, h.daemon.Stop(context.Background())) })
	h.Client = h.connect()
	return h
}

func (h *host) connect() *client.Client {
	c, err := h.daemon.Connect(h.Context(), client.Options{})
	require.NoError(h, err)
	return c
}

func (h *host) newChat(name, harness string) (*messages.Opened, error) {
	return h.NewChat(h.Context(), messages.NewChat{Cwd: os.TempDir(), Options: messages.ChatOptions{Name: name, Harness: harness}})
}

func say(chat, text string) messages.Prompt {
	return messages.Prompt{SessionID: chat, Blocks: messages.Text(text)}
}

// steered makes a chat that has all three of its actors.
func (h *host) steered(name string) (id string, actors acpmux.Actors) {
	opened, err := h.newChat(name, "")
	require.NoError(h, err)
	steer := say(name, "SAY more")
	steer.Options.Steer = true
	for _, prompt := range []messages.Prompt{say(name, "BASH make"), steer} {
		_, err = h.Start(h.Context(), prompt)
		require.NoError(h, err)
	}
	_, err = h.GetInfo(h.Context(), messages.GetInfo{SessionID: name}) // it is answered after them
	require.NoError(h, err)
	actors, err = h.daemon.Actors(h.Context(), name)
	require.NoError(h, err)
	return opened.SessionID, actors
}

type bomb struct{}

func TestEachActorIsKnownAndFailsOnce(t *testing.T) {
	roles := []string{
		messages.RoleSession, messages.RoleSteerQueue, messages.RoleHarness, messages.RoleConn,
		messages.RoleConns, messages.RoleSessions, messages.RoleRouter, messages.RoleWorkflows, messages.RoleFleet,
	}
	for _, role := range roles {
		for _, how := range []string{"stop", "poison", "panic"} {
			t.Run(role+" "+how, func(t *testing.T) {
				started := make(chan *supervision.Failure, 100)
				var doomed atomic.Pointer[actor.PID]
				h := newHost(t, acpmux.Config{Middleware: []actor.ReceiverMiddleware{func(next actor.ReceiverFunc) actor.ReceiverFunc {
					return func(ctx actor.ReceiverContext, envelope *actor.MessageEnvelope) {
						if _, ok := envelope.Message.(*actor.Started); ok && supervision.Identify(ctx).Role == role {
							started <- &supervision.Failure{Identity: supervision.Identify(ctx), PID: ctx.Self()}
						}
						if ctx.Self().Equal(doomed.Load()) { // at every message, those of its end too
							panic("injected")
						}
						next(ctx, envelope)
					}
				}}})
				id, actors := h.steered("a")
				want := <-started
				own := map[string]*actor.PID{messages.RoleSession: actors.Session, messages.RoleSteerQueue: actors.SteerQueue, messages.RoleHarness: actors.Harness}
				if pid := own[role]; pid != nil {
					assert.Equal(t, []string{id, pid.Id}, []string{want.Chat, want.PID.Id})
				} else {
					assert.Empty(t, want.Chat)
				}

				switch how {
				case "stop":
					h.system.Root.Stop(want.PID)
				case "poison":
					h.system.Root.Poison(want.PID)
				default:
					doomed.Store(want.PID)
					h.system.Root.Send(want.PID, bomb{})
				}
				got := <-h.failures
				assert.Equal(t, want.Identity, got.Identity)
				assert.Equal(t, want.PID.Id, got.PID.Id)
				assert.Equal(t, how != "panic", errors.Is(got.Cause, supervision.ErrStopped), got.Cause)
				require.NoError(t, h.daemon.Stop(t.Context()))
				assert.Empty(t, h.failures, "neither it nor the actors under it fail again")
			})
		}
	}
}

func TestActorsOfAChatThatLacksSome(t *testing.T) {
	h := newHost(t, acpmux.Config{})
	_, err := h.newChat("a", "")
	require.NoError(t, err)
	_, err = h.Kill(t.Context(), messages.Kill{SessionID: "a"})
	require.NoError(t, err)
	actors, err := h.daemon.Actors(t.Context(), "a")
	require.NoError(t, err)
	assert.NotNil(t, actors.Session)
	assert.Equal(t, acpmux.Actors{Session: actors.Session}, actors)
	_, err = h.daemon.Actors(t.Context(), "nobody")
	assert.ErrorContains(t, err, "no session matches")
}

func TestAnOrderlyStopLeavesNoDeadLetterAndNoFailure(t *testing.T) {
	for round := range 12 {
		cfg := acpmux.Config{}
		if round%4 == 0 {
			cfg = configure(t) // agents as processes
		}
		h := newHost(t, cfg)
		ctx := t.Context()
		if round%6 == 1 {
			_, err := h.ServeFleet(ctx, messages.ServeFleet{Name: "here", Listen: "127.0.0.1:0"})
			require.NoError(t, err)
			_, err = h.InviteHost(ctx, messages.InviteHost{Name: "there"})
			require.NoError(t, err)
		}
		h.steered("waits")
		for name, text := range map[string]string{"streams": "SLOW 60", "done": "SAY hi", "works": "WORKFLOW audit"} {
			_, err := h.newChat(name, "")
			require.NoError(t, err)
			_, err = h.Start(ctx, say(name, text))
			require.NoError(t, err)
		}
		leaver := h.connect()
		for _, request := range []messages.Request{messages.WatchChats{}, messages.ListWorkflows{Subscribe: true}, messages.Attach{SessionID: "streams"}} {
			require.NoError(t, leaver.Call(ctx, request, nil))
		}
		replied := make(chan struct{}, 2)
		h.system.Root.Spawn(actor.PropsFromFunc(func(own actor.Context) {
			switch own.Message().(type) {
			case *actor.Started:
				own.Request(h.daemon.PID, &messages.Attach{SessionID: "streams"})
			case *messages.Reply:
				replied <- struct{}{}
			}
		}))
		<-replied

		require.NoError(t, leaver.Close()) // it goes at the same moment
		for range 2 {
			require.NoError(t, h.daemon.Stop(ctx))
		}
		<-h.Done()
		require.Empty(t, h.failures)
		if len(h.deadLetters) > 0 {
			letter := <-h.deadLetters
			t.Fatalf("a %T to %s", letter.Message, letter.PID.Id)
		}
	}
}

func TestAHostsAgentSpeaksStreamJSONUnderItsOwnName(t *testing.T) {
	launches := make(chan acpmux.Launch, 2)
	h := newHost(t, acpmux.Config{
		Harnesses: map[string]messages.Harness{"mine": {Model: "opus", Env: map[string]string{"WHERE": "${cwd}"}}},
		Agents: map[string]acpmux.Agent{"mine": {Kind: messages.KindClaude, Run: func(ctx context.Context, launch acpmux.Launch, in io.Reader, out io.Writer) error {
			launches <- launch
			demo.Run(ctx, launch.Args, func(key string) string { return config.Getenv(launch.Env, key) }, in, out, io.Discard)
			return nil
		}}},
	})
	opened, err := h.newChat("a", "mine")
	require.NoError(t, err)
	answer, err := h.Ask(t.Context(), say("a", "THINK aside THEN SAY hi"))
	require.NoError(t, err)
	assert.Contains(t, answer.Text, "hi")
	launch := <-launches
	assert.Equal(t, opened.SessionID, launch.Chat)
	assert.Contains(t, launch.Args, "--model=opus")
	assert.Contains(t, launch.Env, "WHERE="+launch.Cwd)
	info, err := h.GetInfo(t.Context(), messages.GetInfo{SessionID: "a"})
	require.NoError(t, err)
	assert.Equal(t, []string{"mine", "mine"}, []string{info.Family, info.AgentInfo.Name})
}

func TestAHostsAgentThatCannotRunSaysWhy(t *testing.T) {
	failing := func(end func() error) acpmux.Agent {
		return acpmux.Agent{Run: func(context.Context, acpmux.Launch, io.Reader, io.Writer) error { return end() }}
	}
	h := newHost(t, acpmux.Config{Agents: map[string]acpmux.Agent{
		"errs": failing(func() error { return errors.New("no licence") }), "panics": failing(func() error { panic("a bug") }),
		"empty": {}, "odd": {Kind: "smoke-signals"},
	}})
	for harness, cause := range map[string]string{"errs": "no licence", "panics": "a bug", "empty": "has no Run", "odd": `"smoke-signals"`} {
		_, err := h.newChat("", harness)
		assert.ErrorContains(t, err, cause)
	}
	assert.Empty(t, h.failures, "an agent's exit is no actor's failure")
}

func TestTheDemoAgentNeverPassesForClaudeCode(t *testing.T) {
	self, err := os.Executable()
	require.NoError(t, err)
	h := newHost(t, acpmux.Config{Harnesses: map[string]messages.Harness{
		"claude":  {Kind: messages.KindClaude},
		"program": {Kind: messages.KindClaude, Argv: []string{self}},
	}})
	_, err = h.newChat("", "claude")
	assert.ErrorContains(t, err, "has no argv")
	for _, harness := range []string{"demo", "program"} {
		_, err := h.newChat(harness, harness)
		require.NoError(t, err)
		info, err := h.GetInfo(t.Context(), messages.GetInfo{SessionID: harness})
		require.NoError(t, err)
		assert.Equal(t, "demo", info.AgentInfo.Name)
	}
}

func TestAskGivesTheReplyAgainAndAFailureAsAnError(t *testing.T) {
	h := newHost(t, acpmux.Config{})
	_, err := h.newChat("a", "")
	require.NoError(t, err)
	prompt := say("a", "FLOOD 3000000")
	prompt.Options.PromptID = "once"
	first, err := h.Ask(t.Context(), prompt)
	require.NoError(t, err)
	assert.Greater(t, len(first.Text), 2_900_000, "more than a page of the log")
	assert.Equal(t, first.Usage.TotalTokens, first.Usage.InputTokens+first.Usage.OutputTokens+first.Usage.CachedReadTokens+first.Usage.CachedWriteTokens)
	again, err := h.Ask(t.Context(), prompt)
	require.NoError(t, err)
	assert.True(t, again.Outcome.Duplicate && again.Text == first.Text)
	assert.Nil(t, again.Usage, "unknown, not zero")
	_, err = h.Ask(t.Context(), say("a", "EXIT 3"))
	assert.ErrorContains(t, err, "status 3")
}
