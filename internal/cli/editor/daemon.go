package editor

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// redialGap is how often to look for a daemon that has gone.
const redialGap = 250 * time.Millisecond

// link is one connection to the daemon.
type link struct{ outbox chan outgoing }

// call is a request to the daemon. It outlives a lost connection unless that could make it happen twice.
type call struct {
	request messages.Request
	then    func(result jsonx.Raw, err error)
	// accepted is set for a prompt that is on disk.
	accepted bool
}

// outgoing gives a link its own copy of a call's request.
type outgoing struct {
	call    *call
	request messages.Request
}

func callFor[Result any](request messages.Request, then func(*Result, error)) *call {
	return &call{request: request, then: func(raw jsonx.Raw, err error) {
		result := new(Result)
		if err == nil {
			err = jsonx.Unmarshal(raw, result)
		}
		then(result, err)
	}}
}

// ask sends a request after those before it.
func ask[Result any](b *bridge, request messages.Request, then func(*Result, error)) {
	b.unsent = append(b.unsent, callFor(request, then))
}

// tell sends a request whose failure leaves nothing to do.
func (b *bridge) tell(request messages.Request) { ask(b, request, func(*jsonx.Raw, error) {}) }

// keepConnected starts a daemon only for a request that waits. An idle editor does not undo a shutdown.
func (b *bridge) keepConnected(ctx context.Context) {
	start := len(b.unsent) > 0
	for _, c := range b.chats {
		start = start || c.opened != nil
	}
	if b.link != nil || b.dialing || b.retry != nil || (!start && len(b.chats) == 0) {
		return
	}
	b.dialing = true
	go func() {
		conn, err := b.Dial(ctx, start, func(event messages.Event) {
			select {
			case b.events <- event:
			case <-ctx.Done():
			}
		})
		if err != nil {
			b.post(ctx, func() { b.unreachable(start, err) })
			return
		}
		defer conn.Close()
		l := &link{outbox: make(chan outgoing)}
		b.post(ctx, func() { b.connected(l) })
		b.carry(ctx, conn, l)
		b.post(ctx, b.disconnected)
	}()
}

// carry sends a link's requests until its last event has been heard.
func (b *bridge) carry(ctx context.Context, conn *client.Client, l *link) {
	for {
		select {
		case out := <-l.outbox:
			pending, err := conn.Start(ctx, out.request)
			go func() {
				var result jsonx.Raw
				if err == nil {
					err = pending.Wait(ctx, &result)
				}
				b.post(ctx, func() { b.answered(l, out.call, result, err) })
			}()
		case <-conn.Done():
			return
		case <-ctx.Done():
			return
		}
	}
}

func (b *bridge) answered(l *link, c *call, result jsonx.Raw, err error) {
	if l != b.link || cutOff(err) {
		return
	}
	b.sent = slices.DeleteFunc(b.sent, func(other *call) bool { return other == c })
	c.then(result, err)
}

// cutOff reports whether the daemon went away without an answer. A turn that its shutdown ended has one.
func cutOff(err error) bool {
	if refusal, ok := errors.AsType[*messages.Error](err); ok {
		return refusal.Reason() == "daemon_closed" && refusal.Data["turnId"] == nil
	}
	return errors.Is(err, client.ErrClosed)
}

// hostAway reports whether a request failed for want of a link to another host of the fleet.
func hostAway(err error) bool {
	refusal, ok := errors.AsType[*messages.Error](err)
	return ok && (refusal.Reason() == "fleet.unreachable" || refusal.Reason() == "fleet.link_lost")
}

// connected attaches first, so that what was missed comes before any answer.
func (b *bridge) connected(l *link) {
	b.link, b.dialing = l, false
	for _, c := range b.chats {
		b.unsent = slices.Insert(b.unsent, 0, b.attach(c))
	}
}

func (b *bridge) disconnected() {
	lost := b.sent
	b.link, b.sent, b.retry = nil, nil, time.After(redialGap)
	var again []*call
	for _, c := range lost {
		switch request := c.request.(type) {
		case messages.NewChat:
			c.then(nil, errors.New("the daemon stopped while the chat was being created"))
			continue
		case messages.Prompt:
			if c.accepted && !slices.ContainsFunc(b.prompts, func(p *prompt) bool { return p.id == request.Options.PromptID }) {
				continue // its session was closed
			}
			request.Options.Resend = true
			c.request = request
		}
		again = append(again, c)
	}
	b.unsent = slices.DeleteFunc(append(again, b.unsent...), func(c *call) bool {
		_, stale := c.request.(messages.Attach)
		return stale
	})
}

func (b *bridge) unreachable(started bool, err error) {
	b.dialing, b.retry = false, time.After(redialGap)
	if !started {
		return
	}
	failed := b.unsent
	b.unsent = nil
	for _, c := range failed {
		c.then(nil, err)
	}
	for _, c := range b.chats {
		if c.opened != nil {
			b.forget(c, err)
		}
	}
}
