package acpmux_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	acpmux "github.com/acpmux-actors/acpmux-actors"
	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/demo"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

const patience = 30 * time.Second

// TestMain lets this binary be the demo agent, so that the tests have real processes to leak.
func TestMain(m *testing.M) {
	if os.Getenv("ACPMUX_ENV") == "1" && os.Getenv("BE_THE_DEMO") == "1" {
		os.Exit(demo.Run(context.Background(), os.Args[1:], os.Getenv, os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

func newSystem() *actor.ActorSystem {
	// protoactor keeps a goroutine for this interval after a dead letter.
	return actor.NewActorSystem(actor.WithDeadLetterThrottleInterval(time.Millisecond), actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
}

func configure(t *testing.T) acpmux.Config {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	home, err := os.MkdirTemp("", "home") // short enough for a socket
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	return acpmux.Config{
		Home: home, Socket: filepath.Join(home, "s"), Env: []string{"BE_THE_DEMO=1"}, DemoCommand: []string{self}, DefaultHarness: "demo",
	}
}

func descriptors(t *testing.T) int {
	t.Helper()
	dir, err := os.Open("/dev/fd")
	require.NoError(t, err)
	defer func() { _ = dir.Close() }()
	names, err := dir.Readdirnames(0)
	require.NoError(t, err)
	return len(names)
}

func actors(system *actor.ActorSystem) (count int) {
	for _, bucket := range system.ProcessRegistry.LocalPIDs.LocalPIDs {
		count += bucket.Count()
	}
	return count
}

func TestTwoDaemonsInOneSystemLeaveNothingBehind(t *testing.T) {
	ctx, system := t.Context(), newSystem()
	configs := []acpmux.Config{configure(t), configure(t)}
	goroutines, files, pids := goleak.IgnoreCurrent(), descriptors(t), actors(system)

	var daemons []*acpmux.Daemon
	var clients []*client.Client
	var agents []int
	for _, cfg := range configs {
		d, err := acpmux.Spawn(system.Root, cfg, zerolog.Nop())
		require.NoError(t, err)
		c, err := d.Connect(ctx, client.Options{})
		require.NoError(t, err)
		opened, err := c.NewChat(ctx, messages.NewChat{Cwd: cfg.Home, Options: messages.ChatOptions{Name: "same"}})
		require.NoError(t, err)
		_, err = c.Prompt(ctx, messages.Prompt{SessionID: "same", Blocks: messages.Text("SAY hi")})
		require.NoError(t, err)
		_, err = c.Start(ctx, messages.Prompt{SessionID: "same", Blocks: messages.Text("STALL")})
		require.NoError(t, err)
		daemons, clients, agents = append(daemons, d), append(clients, c), append(agents, opened.Chat.AgentPID)
	}
	_, err := acpmux.Spawn(system.Root, configs[0], zerolog.Nop())
	require.ErrorIs(t, err, acpmux.ErrLocked)

	require.NoError(t, daemons[0].Stop(ctx))
	info, err := clients[1].GetInfo(ctx, messages.GetInfo{SessionID: "same"})
	require.NoError(t, err)
	assert.Equal(t, messages.StatusRunning, info.Status, "the other daemon goes on")
	system.Root.Stop(daemons[1].PID) // the abrupt way
	<-daemons[1].Done()

	for i, d := range daemons {
		require.NoError(t, d.Err())
		<-clients[i].Done()
		assert.NoFileExists(t, configs[i].Socket)
		process, _ := os.FindProcess(agents[i])
		require.ErrorIs(t, process.Signal(syscall.Signal(0)), os.ErrProcessDone)
		_ = process.Release()
	}
	goleak.VerifyNone(t, goroutines)
	assert.Equal(t, files, descriptors(t))
	assert.Equal(t, pids, actors(system))
}

// probe is a host's actor that supervises a daemon, and hands the test what it receives.
type probe struct {
	system *actor.ActorSystem
	pid    *actor.PID
	got    chan any
}

func newProbe(t *testing.T, cfg acpmux.Config) *probe {
	t.Helper()
	p := &probe{system: newSystem(), got: make(chan any, 1000)}
	var daemon *actor.PID
	p.pid = p.system.Root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
		switch msg := ctx.Message().(type) {
		case *actor.Started:
			daemon = ctx.Spawn(acpmux.Props(cfg, zerolog.Nop()))
		case messages.Request:
			ctx.Request(daemon, msg)
		default:
			p.got <- msg
		}
	}))
	t.Cleanup(func() { assert.NoError(t, p.system.Root.StopFuture(p.pid).Wait()) }) //nolint:forbidigo // hosts may use futures
	return p
}

// ask returns the reply to a request, and the text that came before it.
func (p *probe) ask(t *testing.T, request messages.Request) (reply *messages.Reply, text string) {
	t.Helper()
	p.system.Root.Send(p.pid, request)
	for {
		select {
		case got := <-p.got:
			switch msg := got.(type) {
			case *messages.Record:
				text += msg.ReplyText()
			case *messages.Reply:
				require.Equal(t, request, msg.Request)
				return msg, text
			}
		case <-time.After(patience):
			t.Fatalf("no reply to %s", request.Method())
		}
	}
}

func TestHostActorTalksInMessages(t *testing.T) {
	cfg := configure(t)
	p := newProbe(t, cfg)
	reply, _ := p.ask(t, &messages.NewChat{Cwd: cfg.Home, Options: messages.ChatOptions{Name: "a"}})
	require.IsType(t, &messages.Opened{}, reply.Result)

	reply, text := p.ask(t, messages.Prompt{SessionID: "a", Blocks: messages.Text("SAY hi")})
	assert.Equal(t, "hi", text)
	assert.Equal(t, "end_turn", reply.Result.(*messages.PromptResult).StopReason)

	reply, _ = p.ask(t, &messages.GetInfo{SessionID: "zebra"})
	assert.Equal(t, messages.CodeNotFound, reply.Err.Code)
}

func TestRestartByTheHostKeepsChats(t *testing.T) {
	cfg := configure(t)
	cfg.Middleware = []actor.ReceiverMiddleware{func(next actor.ReceiverFunc) actor.ReceiverFunc {
		return func(ctx actor.ReceiverContext, envelope *actor.MessageEnvelope) {
			if _, ok := envelope.Message.(*messages.ListHarnesses); ok {
				panic("the root fails")
			}
			next(ctx, envelope)
		}
	}}
	p := newProbe(t, cfg)
	failed := make(chan string, 100)
	p.system.EventStream.Subscribe(func(event any) {
		if failure, ok := event.(*supervision.Failure); ok {
			failed <- failure.Role
		}
	})
	defer func() {
		assert.Equal(t, messages.RoleRoot, <-failed)
		assert.Empty(t, failed, "its children only ended with it")
	}()
	p.ask(t, &messages.NewChat{Cwd: cfg.Home, Options: messages.ChatOptions{Name: "a"}})
	p.ask(t, &messages.Prompt{SessionID: "a", Blocks: messages.Text("SAY before")})
	p.system.Root.Send(p.pid, &messages.ListHarnesses{})

	reply, text := p.ask(t, &messages.Prompt{SessionID: "a", Blocks: messages.Text("HISTORY")})
	for reply.Err != nil { // it came in the middle of the restart
		require.Equal(t, "daemon_closed", reply.Err.Reason())
		reply, text = p.ask(t, &messages.Prompt{SessionID: "a", Blocks: messages.Text("HISTORY")})
	}
	assert.Contains(t, text, "before")
}

func TestFutureGetsTheReply(t *testing.T) {
	system, cfg := newSystem(), configure(t)
	d, err := acpmux.Spawn(system.Root, cfg, zerolog.Nop())
	require.NoError(t, err)
	defer func() { assert.NoError(t, d.Stop(t.Context())) }()
	got, err := system.Root.RequestFuture(d.PID, &messages.NewChat{Cwd: cfg.Home}, patience).Result() //nolint:forbidigo // hosts may use futures
	require.NoError(t, err)
	assert.Equal(t, messages.StatusReady, got.(*messages.Reply).Result.(*messages.Opened).Chat.Status)
}

func TestHomeIsRequired(t *testing.T) {
	_, err := acpmux.Spawn(newSystem().Root, acpmux.Config{}, zerolog.Nop())
	assert.ErrorContains(t, err, "Home")
}
