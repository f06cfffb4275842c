package conn

import (
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

// charge counts a request against the budget until it ends or is known to last: its own size and, for a list, a page for its reply.
// A read of a log may take long enough to hold up a cancel, so that waits for room in [conn.startFetches].
func (c *conn) charge(r *request) {
	r.owes = r.size
	if r.Method.Route.Lists() {
		r.owes += pageBytes
	}
	c.owed += r.owes
}

func (c *conn) discharge(r *request) { c.owed, r.owes = c.owed-r.owes, 0 }

func (c *conn) hasRoom() bool { return c.out.Backlog()+c.owed < maxBacklog }

// takeUp goes on with answers and requests as far as there is room, and reports whether that wrote anything.
func (c *conn) takeUp() bool {
	before := c.out.Backlog()
	for len(c.unwritten) > 0 && c.out.Backlog() < maxBacklog {
		answer := c.unwritten[0]
		c.unwritten[0], c.unwritten = nil, c.unwritten[1:]
		c.take(answer)
	}
	c.dispatch()
	return c.out.Backlog() > before
}

// close forgets a request that has its reply, and reports whether it was open.
func (c *conn) close(token uint64) bool {
	r, open := c.requests.Take(token)
	if !open {
		return false
	}
	c.discharge(r)
	if r.block != nil {
		c.ctx.Send(c.roster.Router, &mail.Block{From: c.ctx.Self(), Token: token})
	}
	return true
}
