// Package guest is the actor that speaks to the daemon for one of a host's own actors.
//
// It is a client like any other, over a pipe in memory: the host's requests go
// through the same checks, and what it receives is its own to keep or change.
package guest

import (
	"bytes"
	"strings"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/pipe"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// Ask is a request of the host's actor.
type Ask struct {
	mail.Quiet
	Request messages.Request
}

// Lasting reports whether a sender can take events and more than one reply. A future cannot.
func Lasting(sender *actor.PID) bool { return sender != nil && !strings.HasPrefix(sender.Id, "future") }

// Props makes the actor for a sender, which may be nil. It hands its parent a [mail.Accept].
// It ends with a lasting sender, or else after its first reply.
func Props(setup *mail.Setup, sender *actor.PID) *actor.Props {
	return setup.Props(messages.RoleGuest, func() actor.Actor { return &guest{host: sender} })
}

type guest struct {
	host    *actor.PID
	end     *pipe.End
	pending supervision.Pending[messages.Request]
}

func (g *guest) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		g.connect(ctx)
	case *Ask:
		g.ask(ctx, msg.Request)
	case *pipe.Event:
		g.end.Take(msg)
		for line := range bytes.Lines(msg.Data) {
			if frame := wire.DecodeFrame(line); frame != nil {
				g.receive(ctx, frame)
			}
		}
		g.end.More()
		if msg.Last {
			ctx.Stop(ctx.Self())
		}
	case *supervision.Down:
		ctx.Stop(ctx.Self())
	case *actor.Stopping:
		if Lasting(g.host) { // it has no socket that could close, and its next request gets a new guest
			ctx.Send(g.host, &messages.Lagged{Reason: "connection_lost"})
		}
		for _, request := range g.pending.All() {
			Refuse(ctx, g.host, request, rpcerr.Closed())
		}
		g.end.Close()
	}
}

// Refuse answers a host's request with an error.
func Refuse(ctx actor.SenderContext, host *actor.PID, request messages.Request, err *messages.Error) {
	if host != nil {
		ctx.Send(host, &messages.Reply{Request: request, Err: err})
	}
}

func (g *guest) connect(ctx actor.Context) {
	accept := &mail.Accept{Origin: rights.Unix}
	g.end, accept.Stream = pipe.Lines(supervision.Mailer(ctx), wire.MaxIn)
	ctx.Send(ctx.Parent(), accept)
	if Lasting(g.host) {
		ctx.Watch(g.host)
	}
	g.end.Buffer, _ = wire.AppendRequest(nil, 0, messages.Initialize{ProtocolVersion: 1, ClientInfo: messages.Implementation{Name: "host"}})
}

func (g *guest) ask(ctx actor.Context, request messages.Request) {
	id := g.pending.Add(request)
	ctx.Send(ctx.Parent(), &mail.Taken{By: ctx.Self()})
	line, err := wire.AppendRequest(nil, id, request)
	switch {
	case err != nil:
		g.receive(ctx, &wire.Frame{ID: id, Error: rpcerr.Params("invalid_params", "the request cannot be encoded: %v", err)})
	case len(line) > wire.MaxIn:
		g.receive(ctx, &wire.Frame{ID: id, Error: wire.TooLarge("the request", len(line), wire.MaxIn)})
	default:
		g.end.Buffer = append(g.end.Buffer, line...)
		g.end.Flush()
	}
}

func (g *guest) receive(ctx actor.Context, f *wire.Frame) {
	if f.Method != "" {
		if event := wire.DecodeEvent(f.Method, f.Params); event != nil && Lasting(g.host) {
			ctx.Send(g.host, event)
		}
		return
	}
	request, ok := g.pending.Take(f.ID)
	if !ok {
		return
	}
	result, err := f.Outcome(request)
	if g.host != nil {
		ctx.Send(g.host, &messages.Reply{Request: request, Result: result, Err: err})
	}
	if !Lasting(g.host) {
		ctx.Stop(ctx.Self())
	}
}
