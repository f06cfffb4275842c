// Package guest is the actor that speaks to the daemon for one of a host's own actors.
//
// It is a client like any other, over a pipe in memory: the host's requests go
// through the same checks, and what it receives is its own to keep or change.
package guest

import (
	"bytes"
	"io"
	"net"
	"strings"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/lines"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/outlet"
	"github.com/acpmux-actors/acpmux-actors/internal/rights"
	"github.com/acpmux-actors/acpmux-actors/internal/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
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
	return setup.Props(func() actor.Actor { return &guest{host: sender} })
}

type guest struct {
	host    *actor.PID
	stream  net.Conn
	out     *outlet.Outlet
	pending supervision.Pending[messages.Request]
}

// frame is a line from the daemon.
type frame struct {
	mail.Quiet `json:"-"`
	ID         uint64          `json:"id"`
	Method     string          `json:"method"`
	Params     jsonx.Raw       `json:"params"`
	Result     jsonx.Raw       `json:"result"`
	Error      *messages.Error `json:"error"`
}

type closed struct{ mail.Quiet }

func (g *guest) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		g.connect(ctx)
	case *Ask:
		g.ask(ctx, msg.Request)
	case *frame:
		g.receive(ctx, msg)
	case *outlet.Flushed:
		g.out.Done(msg)
		g.out.Flush()
	case *closed, *supervision.Down:
		ctx.Stop(ctx.Self())
	case *actor.Stopping:
		for _, request := range g.pending.All() {
			Refuse(ctx, g.host, request, rpcerr.Closed())
		}
		if g.stream != nil {
			_ = g.stream.Close()
		}
	}
}

// Refuse answers a host's request with an error.
func Refuse(ctx actor.SenderContext, host *actor.PID, request messages.Request, err *messages.Error) {
	if host != nil {
		ctx.Send(host, &messages.Reply{Request: request, Err: err})
	}
}

func (g *guest) connect(ctx actor.Context) {
	ours, theirs := net.Pipe()
	report := supervision.Mailer(ctx)
	g.stream, g.out = ours, outlet.New(ours, report)
	go read(ours, report)
	ctx.Send(ctx.Parent(), &mail.Accept{Stream: theirs, Origin: rights.Unix})
	if Lasting(g.host) {
		ctx.Watch(g.host)
	}
	g.out.Buffer, _ = wire.AppendRequest(nil, 0, messages.Initialize{ProtocolVersion: 1, ClientInfo: messages.Implementation{Name: "host"}})
}

func read(stream io.Reader, report func(any)) {
	defer report(&closed{})
	source := lines.NewReader(stream, wire.MaxIn)
	for {
		batch, err := source.Next()
		for line := range bytes.Lines(batch.Data) {
			if f := new(frame); jsonx.Unmarshal(line, f) == nil {
				report(f)
			}
		}
		if err != nil {
			return
		}
	}
}

func (g *guest) ask(ctx actor.Context, request messages.Request) {
	id := g.pending.Add(request)
	ctx.Send(ctx.Parent(), &mail.Taken{By: ctx.Self()})
	line, err := wire.AppendRequest(nil, id, request)
	switch {
	case err != nil:
		g.receive(ctx, &frame{ID: id, Error: rpcerr.Params("invalid_params", "the request cannot be encoded: %v", err)})
	case len(line) > wire.MaxIn:
		g.receive(ctx, &frame{ID: id, Error: wire.TooLarge("the request", len(line), wire.MaxIn)})
	default:
		g.out.Buffer = append(g.out.Buffer, line...)
		g.out.Flush()
	}
}

func (g *guest) receive(ctx actor.Context, f *frame) {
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
	if method, _ := wire.Lookup(request.Method()); f.Error != nil {
		Refuse(ctx, g.host, request, f.Error)
	} else if result := method.Result(); jsonx.Unmarshal(f.Result, result) != nil {
		Refuse(ctx, g.host, request, rpcerr.Internal("encoding_failed", "the result of %s cannot be read", request.Method()))
	} else if g.host != nil {
		ctx.Send(g.host, &messages.Reply{Request: request, Result: result})
	}
	if !Lasting(g.host) {
		ctx.Stop(ctx.Self())
	}
}
