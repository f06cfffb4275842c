package conn

import (
	"net"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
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

func (c *census) hasRoom(accept *mail.Accept, limit int) bool {
	d := doorOf(accept)
	return d == inProcess || c.through[d] < limit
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
