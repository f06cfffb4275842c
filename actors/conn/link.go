package conn

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// retryWake is the pause before an attached client asks again for a chat that could not be woken.
const retryWake = time.Second

// link is the connection's hold on one chat. It lasts while requests are open or the client is attached.
type link struct {
	id string
	// pid is nil while the chat is being woken.
	pid  *actor.PID
	open int
	// answers wait for the records that come before them.
	answers []answer

	// view is set while the client is attached. It has the records up to cursor, and the chat has those up to head.
	view         *view
	cursor, head int64
	// recent are the newest of the records between the two.
	recent recent
	// fetching is set while a goroutine reads from the disk for this link, and stalled while it waits for the client.
	fetching, stalled bool
}

type answer struct {
	*mail.Answer
	to *request
}

func (c *conn) askChat(r *request, id string, call any) {
	l := c.links[id]
	if l == nil {
		l = &link{id: id}
		c.links[id] = l
		c.wake(l)
	}
	l.open++
	r.link, r.call, r.sent, r.answered = l, call, l.pid != nil, false
	if r.sent {
		c.ctx.Send(l.pid, c.callOf(r))
	}
}

func (c *conn) wake(l *link) {
	if l.pid == nil && c.links[l.id] == l {
		c.ctx.Send(c.roster.Sessions, &mail.Wake{ID: l.id, Holder: c.ctx.Self(), Lane: c.lane})
	}
}

func (c *conn) awake(awake *mail.Awake) {
	l := c.links[awake.ID]
	if l == nil && awake.PID != nil {
		c.ctx.Send(awake.PID, &mail.Release{Holder: c.ctx.Self()})
	}
	if l == nil || l.pid != nil {
		return
	}
	if awake.Err != nil {
		if l.view != nil {
			c.timers.Set(c.ctx, l, retryWake)
		}
		c.failLink(l, awake.Err)
		return
	}
	l.pid = awake.PID
	c.ctx.Watch(l.pid)
	if l.view != nil {
		r := &request{resolved: &mail.Resolved{}}
		r.token = c.requests.Add(r)
		c.askChat(r, l.id, &mail.Look{Then: l.view.how})
	}
	for _, r := range c.requests.All() {
		if r.link == l && !r.sent {
			r.sent = true
			c.ctx.Send(l.pid, c.callOf(r))
		}
	}
}

// chatDown handles the end of a chat's actor. What it had not answered may or may not have happened.
func (c *conn) chatDown(pid *actor.PID) {
	for _, l := range c.links {
		if pid.Equal(l.pid) {
			l.pid = nil
			c.failLink(l, rpcerr.ChatRestarted(
				"the chat was restarted before it answered; to learn what became of a prompt, send it again with the same promptId"))
			c.wake(l)
		}
	}
}

func (c *conn) failLink(l *link, err *messages.Error) {
	for _, r := range c.requests.All() {
		if r.link == l && !r.answered {
			r.sent, r.answered = true, true
			l.answers = append(l.answers, answer{&mail.Answer{Err: err}, r})
		}
	}
	c.advance(l)
}

func (c *conn) chatAnswered(r *request, a *mail.Answer) {
	l := r.link
	r.answered, l.head = !a.Interim, max(l.head, a.AfterSeq)
	if a.Interim { // a prompt is on disk, and only its ending is to come
		c.blockOn(r, "")
		c.discharge(r)
		r.Request, r.call = nil, nil
	} else if r.block != nil && a.Err != nil && a.Err.Reason() == rpcerr.ReasonCircular {
		a = &mail.Answer{Err: rpcerr.Refused(rpcerr.ReasonCircular, "the prompt is accepted, but %s", a.Err.Message)}
	}
	l.answers = append(l.answers, answer{a, r})
	c.advance(l)
}

func (c *conn) purged(id string) {
	if l := c.links[id]; l != nil {
		if !c.hearsChats {
			c.out.Buffer = wire.AppendPurged(c.out.Buffer, id)
		}
		l.view = nil
		c.advance(l)
	}
}

// advance writes the link's answers and missed records in the order of the log, and lets go of an idle link.
func (c *conn) advance(l *link) {
	for !l.fetching {
		c.showRows(l)
		upTo := l.head
		if len(l.answers) > 0 {
			upTo = l.answers[0].AfterSeq
		}
		behind := l.view != nil && l.cursor < upTo
		switch {
		case !behind && len(l.answers) == 0:
			c.forgetRecent(l)
			c.letGo(l)
			return
		case c.out.Backlog() >= liveBacklog:
			c.stall(l)
			return
		case behind:
			if !c.writeRecent(l, upTo) {
				c.catchUp(l, upTo)
			}
		case c.conclude(l, l.answers[0]):
			l.answers[0] = answer{}
			l.answers = l.answers[1:]
		}
	}
}

func (c *conn) stall(l *link) {
	if !l.stalled {
		l.stalled, c.stalled = true, append(c.stalled, l)
	}
}

func (c *conn) letGo(l *link) {
	if l.open > 0 || l.view != nil || c.links[l.id] != l {
		return
	}
	delete(c.links, l.id)
	if l.pid != nil {
		c.ctx.Unwatch(l.pid)
		c.ctx.Send(l.pid, &mail.Release{Holder: c.ctx.Self()})
	}
}
