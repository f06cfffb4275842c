package tools

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// redialGap is the pause before a request is sent again, and longestOutage how long that goes on.
	redialGap     = 100 * time.Millisecond
	longestOutage = 5 * time.Minute
	// maxCrashes bounds the repeats of a request that may itself be what makes a chat fail.
	maxCrashes = 5
)

// Caller is the chat that the tools act for. It travels to keepers of other builds, so its fields keep their names.
type Caller struct {
	// Token proves to the daemon at Socket that a connection comes from inside Chat.
	Chat, Token, Socket string
	// Connect, unless nil, reaches a daemon in this process instead.
	Connect func() io.ReadWriteCloser
}

// link is one call's way to the daemon, over as many connections as that takes.
type link struct {
	caller Caller
	// conn is nil while there is none.
	conn *client.Client
	// changes has an entry once the row of the caller or of a helper has changed, and acceptances once a prompt is on disk.
	changes     chan struct{}
	acceptances chan *messages.PromptAccepted
}

func newLink(caller Caller) *link {
	return &link{caller: caller, changes: make(chan struct{}, 1), acceptances: make(chan *messages.PromptAccepted, 1)}
}

func (l *link) dial(ctx context.Context) (err error) {
	var stream io.ReadWriteCloser
	if l.caller.Connect != nil {
		stream = l.caller.Connect()
	} else if stream, err = new(net.Dialer).DialContext(ctx, "unix", l.caller.Socket); err != nil {
		return client.ErrClosed
	}
	l.conn, err = client.New(ctx, stream, client.Options{
		Name: "acpmux-tools", Version: version.Number, OnEvent: l.hear,
		Credentials: messages.Credentials{CallerSession: &messages.CallerSession{SessionID: l.caller.Chat, Token: l.caller.Token}},
	})
	return err
}

func (l *link) hangUp() {
	if l.conn != nil {
		_ = l.conn.Close()
		l.conn = nil
	}
}

func (l *link) hear(event messages.Event) {
	switch e := event.(type) {
	case *messages.PromptAccepted:
		offer(l.acceptances, e)
	case *messages.ChatChanged:
		if e.SessionID == l.caller.Chat || e.Session.LeadID == l.caller.Chat {
			offer(l.changes, struct{}{})
		}
	}
}

func offer[T any](to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	default:
		return false
	}
}

// persist tries until the daemon gives a verdict. The request is a pointer, and must act only once however often it is sent.
func (l *link) persist(ctx context.Context, request messages.Request, try func(messages.Request) error) error {
	attempt, crashes := wire.NewAttempt(request), 0
	for began := time.Now(); ; attempt.CutOff() {
		var err error
		if l.conn == nil {
			err = l.dial(ctx)
		}
		if err == nil {
			err = try(attempt.Request)
		}
		refusal, answered := errors.AsType[*messages.Error](err)
		switch {
		case errors.Is(err, client.ErrClosed):
			l.hangUp()
			offer(l.changes, struct{}{}) // any may have been missed
		case !answered || refusal.Outage() == "":
			return err
		case refusal.Outage() == messages.OutageUnreachable && !attempt.Exposed:
			return err
		case refusal.Code == messages.CodeInternal:
			crashes++
		}
		if crashes > maxCrashes || time.Since(began) > longestOutage {
			return fmt.Errorf("%w. The call may have taken effect: see list_chats before you repeat it", err)
		}
		select {
		case <-time.After(redialGap):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func ask[Result any](ctx context.Context, l *link, request messages.Request) (result *Result, err error) {
	err = l.persist(ctx, request, func(request messages.Request) error {
		result = new(Result)
		return l.conn.Call(ctx, request, result)
	})
	return result, err
}

// prompt returns once a message is on disk, and leaves its turn to run.
func (l *link) prompt(ctx context.Context, chatID, text string, steer bool) (accepted *messages.PromptAccepted, err error) {
	prompt := &messages.Prompt{SessionID: chatID, Blocks: messages.Text(text), Options: messages.PromptOptions{Steer: steer}}
	err = l.persist(ctx, prompt, func(request messages.Request) error {
		pending, err := l.conn.Start(ctx, request)
		if err != nil {
			return err
		}
		select {
		case accepted = <-l.acceptances:
			return nil
		case <-pending.Done():
		case <-ctx.Done():
		}
		if len(l.acceptances) > 0 {
			accepted = <-l.acceptances
			return nil
		}
		accepted = &messages.PromptAccepted{} // a repeat of one that has ended
		return pending.Wait(ctx, nil)
	})
	return accepted, err
}
