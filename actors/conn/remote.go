package conn

import (
	"fmt"
	"strings"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/actors/relay"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// forward passes a request to the relay for its host.
func (c *conn) forward(r *request) {
	if err := (chat.Caller{Chat: r.resolved.Caller}).MayMakeAfar(r.Request); err != nil {
		c.finish(r, nil, err)
		return
	}
	r.Method.Fleet.Localize(r.Request, r.resolved.Host, r.resolved.Chats)
	c.ctx.Send(c.relayTo(r.resolved.Host, r.resolved), &relay.Forward{Token: r.token, ID: r.ID, Request: r.Request, Part: r.then != nil})
	r.Request = nil // it is the relay's now
}

// relayTo gives the relay for a host, which is one for each set of rights that the client has had.
func (c *conn) relayTo(host string, resolved *mail.Resolved) *actor.PID {
	client, key := mail.Relayed{Origin: min(c.origin, rights.Peer), Label: c.label}, host
	if row := resolved.Caller; row != nil {
		client.Caller = &messages.Summary{
			SessionID: row.SessionID, Name: row.Name, Family: row.Family, Policy: row.Policy, CurrentModeID: row.CurrentModeID, Priority: row.Priority,
			Lead: row.Lead, LeadID: row.LeadID, Leads: row.Leads, TeamDepth: row.TeamDepth, Exchanges: row.Exchanges,
		}
		key = fmt.Sprint(key, "/", row.Policy, "/", row.CurrentModeID, "/", row.Priority, "/", row.Lead)
	}
	if c.relays[key] == nil {
		c.relays[key] = c.ctx.SpawnPrefix(relay.Props(c.setup, fleet.View{From: host, Self: resolved.Self}, client), messages.RoleRelay)
		c.ctx.Send(c.relays[key], c.roster)
	}
	return c.relays[key]
}

func (c *conn) relayed(output *relay.Output) {
	c.out.Buffer = append(c.out.Buffer, output.Lines...)
	for _, token := range output.Accepted {
		if r, ok := c.requests.Get(token); ok {
			r.sent = true
		}
	}
	for _, token := range output.Answered {
		c.close(token)
	}
	for _, part := range output.Parts {
		c.hostPart(part)
	}
	for id, attached := range output.Attached {
		if attached {
			c.attachedAfar[id] = true
		} else {
			delete(c.attachedAfar, id)
		}
	}
	for _, id := range output.Purged {
		if !c.hearsChats {
			c.out.Buffer = wire.AppendPurged(c.out.Buffer, id)
		}
	}
	c.uncredited = append(c.uncredited, output.From)
}

func (c *conn) creditRelays() {
	if len(c.uncredited) > 0 && c.out.Backlog() < liveBacklog {
		for _, pid := range c.uncredited {
			c.ctx.Send(pid, &mail.Credit{})
		}
		c.uncredited = nil
	}
}

// relayDown closes the connection if pid was a relay: what that followed is lost, and the client must not think otherwise.
func (c *conn) relayDown(pid *actor.PID) {
	for _, r := range c.relays {
		if r.Equal(pid) {
			c.ctx.Stop(c.ctx.Self())
		}
	}
}

// labelOfRelayed keeps a person's own pane apart from a shell, whose prompts may be another agent's.
func labelOfRelayed(client *mail.Relayed, connID string) string {
	name, suffix, _ := strings.Cut(client.Label, "#")
	if name == "acpmux-cli" {
		return "acpmux-peer#" + connID[:6]
	}
	if suffix != "" {
		suffix = "#" + labelOf(suffix)
	}
	return labelOf(name) + suffix + "@" + client.Host
}
