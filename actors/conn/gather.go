package conn

import (
	"time"

	"github.com/acpmux-actors/acpmux-actors/actors/relay"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// gatherTime is how long the other hosts have for their parts of an answer, beyond the wait that the request asks for.
const gatherTime = 5 * time.Second

// gatherOver is the timer of that, for the request with this token.
type gatherOver uint64

// gathering is an answer that is made of a part from each host.
type gathering struct {
	own     any
	awaited map[string]bool
	parts   map[string]relay.Part
}

// gather asks the other hosts. Those that are known to be away refuse at once.
func (c *conn) gather(r *request) {
	r.gathering = &gathering{awaited: map[string]bool{}, parts: map[string]relay.Part{}}
	for _, host := range r.resolved.Hosts {
		r.gathering.awaited[host] = true
		c.ctx.Send(c.relayTo(host, r.resolved), &relay.Forward{Token: r.token, Request: r.Request, Part: true})
	}
	if len(r.resolved.Hosts) > 0 {
		c.timers.Set(c.ctx, gatherOver(r.token), gatherTime+r.Method.Waits(r.Request))
	}
}

func (c *conn) ownPart(r *request, result any, err *messages.Error) {
	if err != nil {
		c.finish(r, nil, err)
		return
	}
	r.gathering.own = result
	c.merge(r)
}

func (c *conn) hostPart(part relay.Part) {
	switch r, ok := c.requests.Get(part.Token); {
	case !ok:
	case r.then != nil:
		c.finish(r, part.Result, part.Err)
	default:
		delete(r.gathering.awaited, part.Host)
		r.gathering.parts[part.Host] = part
		c.merge(r)
	}
}

func (c *conn) stopGathering(token uint64) {
	if r, ok := c.requests.Get(token); ok {
		clear(r.gathering.awaited)
		c.merge(r)
	}
}

// merge answers, once nothing more is awaited.
func (c *conn) merge(r *request) {
	g := r.gathering
	if g.own == nil || len(g.awaited) > 0 {
		return
	}
	c.timers.Clear(gatherOver(r.token))
	parts := []any{g.own}
	var missing fleet.Missing
	for _, host := range r.resolved.Hosts {
		switch part := g.parts[host]; {
		case part.Result != nil:
			parts = append(parts, part.Result)
		case part.Err != nil && part.Err.Code == messages.CodeUnknownMethod:
			missing.Outdated = append(missing.Outdated, host)
		default:
			missing.Unreachable = append(missing.Unreachable, host)
		}
	}
	c.finish(r, r.Method.Fleet.Merge(r.Request, parts, missing), nil)
}
