package cli

import (
	"context"
	"errors"
	"path/filepath"
	"syscall"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// greetingLimit bounds the wait for a daemon that accepts a connection and says nothing.
const greetingLimit = 15 * time.Second

// link is a command's connection. It hands events to the command's own goroutine.
type link struct {
	*client.Client
	// events is unbuffered, so a request is done only once the events before its reply were taken.
	events chan messages.Event
	// backlog holds the events that came during a call.
	backlog []messages.Event
	closing chan struct{}
}

func (l *link) close() {
	close(l.closing)
	_ = l.Close()
}

// dial connects to a daemon that is running, and never starts one.
func (a *app) dial(ctx context.Context) (err error) {
	l := &link{events: make(chan messages.Event), closing: make(chan struct{})}
	l.Client, err = a.dialAs(ctx, "acpmux-cli", func(event messages.Event) {
		select {
		case l.events <- event:
		case <-l.closing:
		}
	})
	if err == nil {
		a.link = l
	}
	return err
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
	case isAny(err, syscall.ENOENT, syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.EAGAIN, client.ErrClosed),
		hasReason(err, "daemon_closed"):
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
	id, token := p.getenv("ACPMUX_SESSION_ID"), p.getenv("ACPMUX_SESSION_TOKEN")
	if id == "" || token == "" || filepath.Clean(p.getenv("ACPMUX_SESSION_TOKEN_SOCKET")) != filepath.Clean(socket) {
		return messages.Credentials{}
	}
	return messages.Credentials{CallerSession: &messages.CallerSession{SessionID: id, Token: token}}
}

// start sends a request, and first starts the daemon if need be.
func (a *app) start(ctx context.Context, req messages.Request) (*client.Pending, error) {
	if err := a.connect(ctx); err != nil {
		return nil, err
	}
	return a.link.Start(ctx, req)
}

// call makes a request and returns its result. A slow one shows a sign of life.
func call[Result any](ctx context.Context, a *app, req messages.Request) (*Result, error) {
	pending, err := a.start(ctx, req)
	if err != nil {
		return nil, err
	}
	pulse := a.newPulse()
	defer pulse.stop()
	for {
		select {
		case event := <-a.link.events:
			a.link.backlog = append(a.link.backlog, event)
		case <-pulse.ticks:
			pulse.show(activityOf(req))
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-pending.Done():
			result := new(Result)
			return result, pending.Wait(ctx, result)
		}
	}
}

func activityOf(req messages.Request) string {
	switch req.(type) {
	case messages.NewChat, messages.Fork:
		return "starting the agent"
	case messages.Kill:
		return "stopping the agent"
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

func (a *app) chats(ctx context.Context) ([]messages.Summary, error) {
	list, err := a.chatList(ctx)
	return list.Sessions, err
}

// chatList reads every page of the list.
func (a *app) chatList(ctx context.Context, statuses ...messages.Status) (messages.ChatList, error) {
	all := messages.ChatList{Sessions: []messages.Summary{}}
	for req := (messages.ListChats{Status: statuses}); ; {
		page, err := call[messages.ChatList](ctx, a, req)
		if err != nil {
			return all, err
		}
		all.Sessions, all.Unreachable = append(all.Sessions, page.Sessions...), page.Unreachable
		if page.NextCursor == nil || *page.NextCursor == "" {
			return all, nil
		}
		req.Cursor = *page.NextCursor
	}
}

// records visits a chat's records after a seq, until visit returns false or the log ends.
func (a *app) records(ctx context.Context, id string, after int64, kinds []string, visit func(*messages.Record) bool) error {
	for {
		page, err := call[messages.Page](ctx, a, messages.ReadEvents{SessionID: id, Paging: messages.Paging{AfterSeq: &after, Kinds: kinds}})
		if err != nil {
			return err
		}
		for i := range page.Events {
			after = page.Events[i].Seq
			if !visit(&page.Events[i]) {
				return nil
			}
		}
		if !page.HasMore || len(page.Events) == 0 {
			return nil
		}
	}
}
