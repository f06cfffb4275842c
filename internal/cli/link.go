package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"syscall"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/turns"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// greetingLimit bounds the wait for a daemon that accepts a connection and says nothing.
const greetingLimit = 15 * time.Second

// link is a command's way to the daemon. It waits for a daemon that has gone only as long as agents would.
type link struct {
	*follow.Client
	// first is the connection that the command began with.
	first *client.Client
	// backlog holds the events that the command has yet to handle.
	backlog []messages.Event
	// losses counts the connections that have ended.
	losses int
}

// dial connects to a daemon that is running, and never starts one.
func (a *app) dial(ctx context.Context) error { return a.dialNamed(ctx, "acpmux-cli") }

func (a *app) dialNamed(ctx context.Context, name string) (err error) {
	l := &link{}
	l.Client = follow.New(context.WithoutCancel(ctx), follow.Options{ // Ctrl-C still has to cancel a prompt
		Dial: func(ctx context.Context, _ bool, onEvent func(messages.Event)) (*client.Client, error) {
			if l.first == nil {
				return a.dialAs(ctx, name, onEvent)
			}
			return a.dialAgain(ctx, name, time.Duration(l.first.Info().Daemon.AgentGraceMs)*time.Millisecond, onEvent)
		},
		OnEvent: func(event messages.Event) { l.backlog = append(l.backlog, event) },
		OnLoss:  func() { l.losses++ },
	})
	if l.first, err = l.Connect(ctx); err != nil {
		l.Close()
		return err
	}
	a.link = l
	return nil
}

func (a *app) hangUp() {
	a.link.Close()
	a.link = nil
}

// dialAgain starts no daemon: whoever killed one may have meant it.
// After a crash it waits out the grace even if no keeper does, since its chat may be asleep, or on another host.
func (p process) dialAgain(ctx context.Context, name string, grace time.Duration, onEvent func(messages.Event)) (*client.Client, error) {
	const gap = 50 * time.Millisecond
	dir, socket, _ := home.Resolve(p.getenv) // a failure fails the dial
	for lostAt := time.Now(); ; {
		crashed := !home.Missing(socket) // a daemon that stops in good order removes it
		awaited := crashed && time.Since(lostAt) < grace || home.AwaitsDaemon(dir)
		c, err := p.dialAs(ctx, name, onEvent)
		if !errors.Is(err, errNoDaemon) || !awaited {
			return c, err
		}
		if err := pause(ctx, gap); err != nil {
			return nil, err
		}
	}
}

func (p process) dialAs(ctx context.Context, name string, onEvent func(messages.Event)) (*client.Client, error) {
	_, socket, err := home.Resolve(p.getenv)
	if err != nil {
		return nil, err
	}
	greeting, cancel := context.WithTimeout(ctx, greetingLimit)
	defer cancel()
	c, err := client.Dial(greeting, socket, client.Options{
		Name: name, Version: version.Number, Credentials: p.credentials(socket), OnEvent: onEvent,
	})
	switch {
	case err == nil:
		return c, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case greeting.Err() != nil:
		return nil, unreachable("the daemon at %s does not answer", socket)
	case isAny(err, syscall.ENOENT, syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.EPIPE, syscall.EAGAIN),
		follow.Outage(err) != "":
		return nil, errNoDaemon
	}
	return nil, unreachable("cannot reach the daemon: %v", err)
}

var errNoDaemon = errors.New("the daemon is not running")

func unreachable(format string, args ...any) error {
	return fail(exitRuntime, "daemon_unreachable", format, args...)
}

func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}

// credentials prove which chat the command runs in, to that chat's own daemon only.
func (p process) credentials(socket string) messages.Credentials {
	if !p.runsInChatOf(socket) {
		return messages.Credentials{}
	}
	// Even an empty token is sent, since it says that this is not the person.
	return messages.Credentials{CallerSession: &messages.CallerSession{SessionID: p.getenv("ACPMUX_SESSION_ID"), Token: p.getenv("ACPMUX_SESSION_TOKEN")}}
}

func (p process) runsInChatOf(socket string) bool {
	own, err := os.Stat(p.getenv("ACPMUX_SESSION_TOKEN_SOCKET"))
	dialed, missing := os.Stat(socket)
	return err == nil && missing == nil && os.SameFile(own, dialed)
}

// outcome is how a request ends, once it is done.
type outcome[Result any] struct {
	done   bool
	result *Result
	err    error
}

func (o *outcome[Result]) set(result *Result, err error) { o.done, o.result, o.err = true, result, err }

// call makes a request and returns its result, and first starts the daemon if need be.
func call[Result any](ctx context.Context, a *app, req messages.Request) (*Result, error) {
	if err := cmp.Or(a.connect(ctx), ctx.Err()); err != nil {
		return nil, err
	}
	var answer outcome[Result]
	follow.Ask(a.link.Client, req, answer.set)
	if err := a.await(ctx, activityOf(req), func() bool { return answer.done }); err != nil {
		return nil, err
	}
	return answer.result, answer.err
}

// await leaves events in the backlog until something is done. If that is slow, it shows a sign of life.
func (a *app) await(ctx context.Context, activity string, done func() bool) error {
	pulse := a.newPulse()
	defer pulse.stop()
	for !done() {
		select {
		case work := <-a.link.Work():
			work()
		case <-pulse.ticks:
			pulse.show(activity)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func activityOf(req messages.Request) string {
	switch req.(type) {
	case messages.NewChat, messages.Fork:
		return "starting the agent"
	case messages.Kill:
		return "stopping the agent"
	case messages.Land:
		return "landing"
	case messages.ReconnectMCP:
		return "reconnecting"
	}
	return "waiting"
}

// chatRef turns a NAME argument into what the daemon takes.
func (a *app) chatRef(name string) (string, error) {
	switch id := a.getenv("ACPMUX_SESSION_ID"); {
	case name == "":
		return "", usage("the chat's name is empty")
	case name != "@":
		return name, nil
	case id == "":
		return "", usage("@ names the chat a command runs in, and this one runs in none")
	default:
		return id, nil
	}
}

// chat looks up a NAME argument.
func (a *app) chat(ctx context.Context, name string) (*messages.Detail, error) {
	ref, err := a.chatRef(name)
	if err != nil {
		return nil, err
	}
	return call[messages.Detail](ctx, a, messages.GetInfo{SessionID: ref})
}

// chatAction is a command's work on the chat named by its first argument. It gets the other arguments.
type chatAction func(ctx context.Context, chat *messages.Detail, args []string) error

// onChat looks the chat up once, so that a rename cannot redirect the command, and names it in any failure.
func (a *app) onChat(do chatAction) func(context.Context, []string) error {
	return func(ctx context.Context, args []string) error {
		chat, err := a.chat(ctx, args[0])
		if err != nil {
			return err
		}
		return inChat(chat.SessionID, do(ctx, chat, args[1:]))
	}
}

func inChat(id string, err error) error {
	if err == nil {
		return nil
	}
	e := explain(err)
	e.SessionID = &id
	return e
}

func (a *app) log(ctx context.Context, chatID string) turns.Log {
	return turns.Log{
		ChatID: chatID,
		Read:   func(req messages.ReadEvents) (*messages.Page, error) { return call[messages.Page](ctx, a, req) },
		Piece:  func(req messages.ReadPiece) (*messages.Piece, error) { return call[messages.Piece](ctx, a, req) },
	}
}
