package peer

import (
	"net"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/pipe"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet/nats"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

const (
	// piece is the most that one frame holds, well under the 1 MiB that NATS takes.
	piece = 64 << 10
	// window bounds the bytes that the other side has not passed on, in each direction of each tunnel.
	window     = 256 << 10
	maxTunnels = 1024
)

// tunnel is one connection. Its local side is a pipe.
type tunnel struct {
	id  string
	end *pipe.End
	// Of the bytes sent, the other host has passed on acked. Of those received, it knows that told were.
	sent, acked, received, told uint64
	heardAt                     time.Time
	// unsent was read from the pipe, and waits for its turn.
	unsent []byte
	// ending is set once the other side has closed, while the last bytes are passed on.
	ending bool
}

func (t *tunnel) taken() uint64 { return t.received - uint64(t.end.Backlog()) }

func (p *peer) add(id string, stream net.Conn) *tunnel {
	t := &tunnel{id: id, end: pipe.Pieces(stream, supervision.Mailer(p.ctx), piece), heardAt: time.Now()}
	p.tunnels[id], p.byEnd[t.end] = t, t
	if !p.timers.Running(beatDue{}) {
		p.timers.Set(p.ctx, beatDue{}, beat)
	}
	return t
}

func (p *peer) dial(dial *mail.Dial) {
	switch {
	case p.refusal != nil:
		refuse(p.ctx, dial, p.refusal)
	case len(p.tunnels) >= maxTunnels:
		refuse(p.ctx, dial, rpcerr.HostBusy(dial.Host, maxTunnels))
	default:
		t := p.add(uuid.NewString(), dial.Stream)
		p.link.Send(&nats.Frame{Host: p.view.From, Tunnel: t.id, Kind: nats.Open, Data: jsonx.Must(dial.Client)})
		p.ctx.Send(dial.From, &mail.Dialed{Stream: dial.Stream, Level: p.presence.Level})
	}
}

// accept serves a tunnel from the host like any other connection, with no more rights than a peer can have.
func (p *peer) accept(open *nats.Frame) bool {
	client := &mail.Relayed{}
	if p.refusal != nil || len(p.tunnels) >= maxTunnels || jsonx.Unmarshal(open.Data, client) != nil {
		return false
	}
	client.Host, client.Origin = p.view.From, min(max(client.Origin, rights.Nobody), rights.Peer)
	if client.Caller != nil {
		p.view.Summary(client.Caller)
	}
	ours, theirs := net.Pipe()
	p.add(open.Tunnel, ours)
	p.ctx.Send(p.roster.Root, &mail.Accept{Stream: theirs, Origin: client.Origin, Relayed: client})
	return true
}

func (p *peer) frame(f *nats.Frame) {
	p.heardAt = time.Now()
	if p.presence != nil { // the next one may be queued behind this
		p.timers.Set(p.ctx, fellSilent{}, silence)
	}
	t := p.tunnels[f.Tunnel]
	switch {
	case t == nil && f.Kind == nats.Close:
		p.pace.receipt(f.Tunnel, p.heardAt)
		p.takeTurns()
	case t == nil && f.Kind == nats.Open && p.accept(f):
	case t == nil:
		p.link.Send(&nats.Frame{Host: f.Host, Tunnel: f.Tunnel, Kind: nats.Close})
	case f.Kind == nats.Open || f.Sent != t.received || f.Taken > t.sent || t.end.Backlog() > window+piece:
		p.close(t) // a frame was lost, or the host breaks the rules
	default:
		t.received, t.acked, t.heardAt, t.ending = t.received+uint64(len(f.Data)), f.Taken, p.heardAt, f.Kind == nats.Close
		t.end.Buffer = append(t.end.Buffer, f.Data...)
		t.end.Flush()
		p.advance(t)
	}
}

func (p *peer) piped(event *pipe.Event) {
	t := p.byEnd[event.End]
	if t == nil {
		return
	}
	t.end.Take(event)
	switch {
	case event.Last: // it comes with no data, and only once all before it is sent
		p.close(t)
	case len(event.Data) > 0:
		t.unsent, p.turns = event.Data, append(p.turns, t)
		p.takeTurns()
	default:
		p.advance(t)
	}
}

// takeTurns shares the room on the line among the tunnels, so that a long message holds up no other.
func (p *peer) takeTurns() {
	for len(p.turns) > 0 && !p.pace.full() {
		t := p.turns[0]
		size := min(len(t.unsent), p.pace.share(len(p.turns)))
		p.send(t, nats.Data, t.unsent[:size])
		p.mark(p.pace.send(size, time.Now()))
		t.unsent, p.turns = t.unsent[size:], p.turns[1:]
		if len(t.unsent) > 0 {
			p.turns = append(p.turns, t)
		}
		p.advance(t)
	}
}

func (p *peer) mark(id string) {
	if id != "" {
		p.link.Send(&nats.Frame{Host: p.view.From, Tunnel: id, Kind: nats.Data})
	}
}

func (p *peer) advance(t *tunnel) {
	if t.ending && t.end.Backlog() == 0 {
		p.close(t)
		return
	}
	if t.taken()-t.told >= window/4 {
		p.send(t, nats.Data, nil)
	}
	if len(t.unsent) == 0 && t.sent-t.acked < window {
		t.end.More()
	}
}

func (p *peer) send(t *tunnel, kind nats.Kind, data []byte) {
	t.told = t.taken()
	p.link.Send(&nats.Frame{Host: p.view.From, Tunnel: t.id, Kind: kind, Sent: t.sent, Taken: t.told, Data: data})
	t.sent += uint64(len(data))
}

func (p *peer) close(t *tunnel) {
	if !t.ending {
		p.send(t, nats.Close, nil)
	}
	t.end.Close()
	delete(p.tunnels, t.id)
	delete(p.byEnd, t.end)
	p.turns = slices.DeleteFunc(p.turns, func(other *tunnel) bool { return other == t })
}

func (p *peer) closeTunnels() {
	for _, t := range p.tunnels {
		p.close(t)
	}
	p.pace = pace{}
}

// checkTunnels sends an empty frame on each, by which the other side notices a last frame that was lost.
// While any frames come, a silent tunnel's may be queued behind them: one that the host has lost is answered with a Close.
func (p *peer) checkTunnels() {
	p.mark(p.pace.beat())
	for _, t := range p.tunnels {
		if time.Since(t.heardAt) > silence && (t.ending || time.Since(p.heardAt) > silence) {
			p.close(t)
		} else if !t.ending {
			p.send(t, nats.Data, nil)
		}
	}
	if len(p.tunnels) > 0 {
		p.timers.Set(p.ctx, beatDue{}, beat)
	}
}
