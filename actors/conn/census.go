package conn

import (
	"bytes"
	"io"
	"net"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/lines"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// door is the way that a client came in. Each has a limit of its own, so that pages cannot lock out the socket.
type door int

const (
	inProcess door = iota // the host, the metrics and the fleet, which have no limit here
	socket
	webSocket
	doors
)

func doorOf(accept *mail.Accept) door {
	if accept.Relayed != nil { // its peer bounds these
		return inProcess
	}
	if accept.Origin != rights.Unix {
		return webSocket
	}
	if stream, ok := accept.Stream.(net.Conn); ok && stream.LocalAddr().Network() == "pipe" {
		return inProcess
	}
	return socket
}

// census is the supervisor's count of its connections, which it knows by their actors' ids.
type census struct {
	doorOf  map[string]door
	through [doors]int
	slow    map[string]bool
}

func newCensus() census { return census{doorOf: map[string]door{}, slow: map[string]bool{}} }

// admits turns a connection away if its door is full.
func (c *census) admits(accept *mail.Accept, limit int) bool {
	if d := doorOf(accept); d == inProcess || c.through[d] < limit {
		return true
	}
	go turnAway(accept.Stream, rpcerr.TooManyConnections(limit))
	return false
}

func (c *census) add(pid *actor.PID, accept *mail.Accept) {
	d := doorOf(accept)
	c.doorOf[pid.Id] = d
	c.through[d]++
}

func (c *census) remove(pid *actor.PID) {
	c.through[c.doorOf[pid.Id]]--
	delete(c.doorOf, pid.Id)
	delete(c.slow, pid.Id)
}

func (c *census) empty() bool { return len(c.doorOf) == 0 }

func (c *census) answer(ctx actor.Context, asked *mail.Census) {
	status := asked.Status
	status.Connections = c.through[socket] + c.through[webSocket]
	for _, slow := range c.slow {
		if slow {
			status.SlowClients++
		}
	}
	ctx.Send(asked.Call.From, &mail.Answer{Token: asked.Call.Token, Result: status})
}

// pace says that a client has fallen behind, or has caught up.
type pace struct {
	mail.Quiet
	conn *actor.PID
	slow bool
}

func (c *conn) reportPace() {
	if slow := c.out.Backlog() >= liveBacklog; slow != c.slow {
		c.slow = slow
		c.ctx.Send(c.ctx.Parent(), &pace{conn: c.ctx.Self(), slow: slow})
	}
}

// turnAway refuses the first request, since clients show no error that answers none, and closes the stream.
func turnAway(stream io.ReadWriteCloser, refusal *messages.Error) {
	const patience = 2 * time.Second
	defer stream.Close()
	defer time.AfterFunc(2*patience, func() { _ = stream.Close() }).Stop()
	id, first := wire.Null(), make(chan jsonx.Raw, 1)
	go func() { first <- firstID(stream) }()
	select {
	case id = <-first:
	case <-time.After(patience):
	}
	_, _ = stream.Write(wire.AppendReply(nil, id, nil, refusal))
}

func firstID(stream io.Reader) jsonx.Raw {
	const longest = 64 << 10
	batch, _ := lines.NewReader(stream, longest).Next()
	for line := range bytes.Lines(batch.Data) {
		if in := wire.Decode(line); in.ID != nil {
			return in.ID
		}
	}
	return wire.Null()
}
