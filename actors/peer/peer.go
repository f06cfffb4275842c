// Package peer is the actor that stands for one other host of the fleet, and the supervisor of all of them.
//
// A peer carries clients' connections to and from its host as tunnels over NATS,
// and keeps a copy of that host's chats and workflows in the local lists. It
// repairs nothing: a tunnel that loses a frame is closed, and its user resumes.
package peer

import (
	"fmt"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/pipe"
	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet/nats"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

const (
	// beat is the time between signs of life, of hosts and of tunnels.
	beat = 2 * time.Second
	// silence is how long either may give none.
	silence = 7 * time.Second
	// mirrorAgain is the pause before a broken mirror is replaced.
	mirrorAgain = 200 * time.Millisecond
)

const (
	notHeard = "it has not been heard from"
	linkLost = "this host has lost its link to NATS"
)

// cut says that this host has lost its link.
type cut struct{ mail.Quiet }

type (
	fellSilent struct{}
	mirrorDue  struct{}
)

type peer struct {
	setup  *mail.Setup
	roster *mail.Roster
	link   *nats.Link
	view   fleet.View
	ctx    actor.Context
	timers supervision.Timers

	// presence is the host's latest, or nil while it is not heard.
	presence *nats.Presence
	// refusal is set while no tunnel can be opened.
	refusal *messages.Error
	fault   string
	mirror  *actor.PID
	tunnels map[string]*tunnel
	byEnd   map[*pipe.End]*tunnel
	// heardAt is when the last frame came, of any tunnel.
	heardAt time.Time
	// turns are the tunnels that wait for room on the line.
	turns []*tunnel
	pace  pace
}

func (p *peer) Receive(ctx actor.Context) {
	p.ctx = ctx
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		p.tunnels, p.byEnd = map[string]*tunnel{}, map[*pipe.End]*tunnel{}
		p.fault, p.refusal = notHeard, rpcerr.HostUnreachable(p.view.From, notHeard)
	case *nats.Presence:
		p.present(msg)
	case *cut:
		p.lose(linkLost)
	case *mail.Dial:
		p.dial(msg)
		if ctx.Parent().Equal(ctx.Sender()) {
			ctx.Respond(&mail.Taken{By: ctx.Self()})
		}
	case *nats.Frame:
		p.frame(msg)
	case *pipe.Event:
		p.piped(msg)
	case *mail.HostState, *mail.HostEvent, *mail.HostWorkflows, *mail.HostAlerts:
		if ctx.Sender().Equal(p.mirror) {
			ctx.Request(ctx.Parent(), msg)
		}
	case *mail.Roster:
		p.roster = msg
		p.refresh()
	case *supervision.Down:
		if msg.Who.Equal(p.mirror) {
			p.mirror = nil
			p.timers.Set(ctx, mirrorDue{}, mirrorAgain)
		}
	case *supervision.Timeout:
		p.timeout(msg)
	case *actor.Stopping:
		p.timers.Stop()
		p.closeTunnels()
	}
}

func (p *peer) timeout(timeout *supervision.Timeout) {
	if !p.timers.Due(timeout) {
		return
	}
	switch timeout.Key.(type) {
	case fellSilent:
		p.lose(fmt.Sprintf("it has been silent for %s", silence))
	case mirrorDue:
		p.refresh()
	case beatDue:
		p.checkTunnels()
	}
}

func (p *peer) present(presence *nats.Presence) {
	if presence.Stopping {
		p.lose("its daemon has stopped")
		return
	}
	p.timers.Set(p.ctx, fellSilent{}, silence)
	if p.presence != nil && p.presence.Life == presence.Life {
		return
	}
	p.closeTunnels()
	p.presence, p.fault, p.refusal = presence, "", nil
	if presence.Protocol != nats.Protocol {
		p.fault = fmt.Sprintf("it runs version %.40q with fleet protocol %d, and this host %s with protocol %d: upgrade the older one",
			presence.Version, presence.Protocol, version.Number, nats.Protocol)
		p.refusal = rpcerr.Refused("fleet.version", "the host %s cannot be used: %s", p.view.From, p.fault)
	}
	p.refresh()
}

func (p *peer) lose(why string) {
	p.timers.Clear(fellSilent{})
	p.closeTunnels()
	p.presence, p.fault, p.refusal = nil, why, rpcerr.HostUnreachable(p.view.From, why)
	p.refresh()
}

// refresh tells the lists anew how the host stands.
func (p *peer) refresh() {
	p.timers.Clear(mirrorDue{})
	if p.mirror != nil {
		p.ctx.Stop(p.mirror)
		p.mirror = nil
	}
	host := messages.Host{Name: p.view.From, Fault: p.fault}
	if p.presence != nil {
		host.Version = p.presence.Version
	}
	if p.refusal != nil {
		p.ctx.Request(p.ctx.Parent(), &mail.HostState{Host: host})
		return
	}
	view := p.view
	p.mirror = p.ctx.SpawnPrefix(p.setup.Props(messages.RoleMirror, func() actor.Actor { return &mirror{host: host, view: view} }), messages.RoleMirror)
}
