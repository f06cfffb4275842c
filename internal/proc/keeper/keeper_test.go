package keeper

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/demo"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/runner"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper/frame"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// scripted runs each agent as the demo agent, in this process. One in the folder of doom panics when its pid is asked for.
type scripted struct {
	proc.Launcher
	doom string
}

type doomed struct{ proc.Process }

func (doomed) PID() int { panic("injected") }

func (s scripted) Launch(spec proc.Spec) (proc.Process, error) {
	process := proc.InProcess(func(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) int {
		return demo.Run(ctx, spec.Argv[1:], func(string) string { return "" }, stdin, stdout, stderr)
	})
	if spec.Dir == s.doom {
		return doomed{process}, nil
	}
	return process, nil
}

// daemon is one connection to a keeper.
type daemon struct {
	*testing.T
	conn   net.Conn
	reader frame.Reader
	// events are by agent.
	events map[uint64][]agent.Event
	frames []frame.Frame
}

func startKeeper(t *testing.T, doom string) (dir string) {
	dir, err := os.MkdirTemp("", "k") // t.TempDir is too long for a socket
	require.NoError(t, err)
	require.NoError(t, os.Mkdir(home.Chats(dir), 0o700))
	ours, theirs := net.Pipe()
	signals, done := make(chan os.Signal, 1), make(chan error)
	go func() { done <- run(dir, scripted{proc.NewLauncher(), doom}, theirs, signals, zerolog.Nop()) }()
	t.Cleanup(func() {
		signals <- syscall.SIGTERM
		assert.NoError(t, <-done)
		assert.NoError(t, os.RemoveAll(dir))
	})
	greet(t, ours)
	return dir
}

func greet(t *testing.T, conn net.Conn) (*daemon, frame.Account) {
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	d := &daemon{T: t, conn: conn, reader: frame.NewReader(conn), events: map[uint64][]agent.Event{}}
	d.send(frame.Greeting{Version: frame.Version, GraceMs: 60_000}.Frame())
	return d, jsonx.Lenient[frame.Account](d.next().Payload)
}

func dial(t *testing.T, dir string) (*daemon, frame.Account) {
	keepers := home.DialKeepers(dir)
	require.Len(t, keepers, 1)
	return greet(t, keepers[0].Conn)
}

func (d *daemon) send(f frame.Frame) {
	_, err := d.conn.Write(f.Append(nil))
	require.NoError(d, err)
}

func (d *daemon) start(id uint64, cwd string) {
	recipe := runner.Recipe{Launch: agent.Launch{Chat: fmt.Sprint("chat", id), Cwd: cwd}, Kind: messages.KindClaude, Argv: []string{"demo"}}
	d.send((&frame.Order{Recipe: recipe, Grace: time.Minute}).Frame(id))
}

func (d *daemon) prompt(id, number uint64, text string) {
	command := agent.Named{Command: agent.Prompt{PromptID: text, TurnID: uuid.NewString(), Blocks: messages.Text(text)}}
	d.send(frame.Frame{Kind: frame.Tell, Agent: id, Number: number, Payload: jsonx.Must(command)})
}

func (d *daemon) next() frame.Frame {
	if len(d.frames) == 0 {
		var err error
		d.frames, err = d.reader.Next()
		require.NoError(d, err)
	}
	f := d.frames[0]
	d.frames = d.frames[1:]
	if f.Kind == frame.Said {
		payload, err := frame.ReadEvents(f.Payload)
		require.NoError(d, err)
		d.events[f.Agent] = append(d.events[f.Agent], payload.Events...)
	}
	return f
}

func await[E agent.Event](d *daemon, id uint64, nth int) E {
	for {
		seen := 0
		for _, event := range d.events[id] {
			if e, ok := event.(E); ok {
				if seen++; seen == nth {
					return e
				}
			}
		}
		d.next()
	}
}

func TestAPanicEndsOnlyItsOwnAgent(t *testing.T) {
	doom := t.TempDir()
	d, _ := dial(t, startKeeper(t, doom))
	d.start(1, t.TempDir())
	await[agent.Ready](d, 1, 1)
	d.start(2, doom)
	assert.Contains(t, await[agent.Exited](d, 2, 1).Err.Message, "its translator failed")
	d.prompt(1, 1, "SAY on")
	assert.Equal(t, "end_turn", await[agent.TurnEnded](d, 1, 1).StopReason)
}

func TestTheNextDaemonHearsWhatWasNotLoggedAndNothingIsToldTwice(t *testing.T) {
	dir := startKeeper(t, "")
	first, _ := dial(t, dir)
	first.start(1, t.TempDir())
	await[agent.Ready](first, 1, 1)
	logged := len(first.events[1])
	first.prompt(1, 1, "SAY one")
	await[agent.TurnEnded](first, 1, 1)

	next, account := dial(t, dir)
	assert.Equal(t, map[uint64]string{1: "chat1"}, account.Agents)
	next.send(frame.Frame{Kind: '?', Agent: 1, Payload: []byte("a frame of a later build")})
	next.send(frame.Frame{Kind: frame.Rejoin, Agent: 1, Number: uint64(logged)})
	next.prompt(1, 1, "SAY one")
	next.send(frame.Frame{Kind: frame.Tell, Agent: 1, Number: 2, Payload: []byte(`{"name":"of a later build","value":{}}`)})
	next.prompt(1, 3, "SAY two")
	assert.Equal(t, "SAY two", await[agent.TurnEnded](next, 1, 2).PromptID)
	unlogged := first.events[1][logged:]
	assert.Equal(t, unlogged, next.events[1][:len(unlogged)])

	next.send(frame.Frame{Kind: frame.Drop, Agent: 1})
	for f := next.next(); f.Kind != frame.Gone; {
		f = next.next()
	}
	_, account = dial(t, dir)
	assert.Empty(t, account.Agents)
}
