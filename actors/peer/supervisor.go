package peer

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet/member"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet/nats"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// SupervisorProps makes the parent of all peers, which holds the link to NATS and serves the fleet's methods.
// It needs [mail.Roster] first. In no fleet, it does nothing.
func SupervisorProps(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RoleFleet, func() actor.Actor { return &supervisor{setup: setup, hosts: map[string]*host{}} })
}

const (
	// maxHosts bounds the fleet.
	maxHosts = 256
	// settling is how long a new link may take to hear of a host that is asked for.
	settling = 2 * time.Second
)

type (
	beatDue     struct{}
	settledDown struct{}
	resumeDue   struct{}
)

type supervisor struct {
	setup  *mail.Setup
	roster *mail.Roster
	ctx    actor.Context
	timers supervision.Timers

	membership *member.Membership
	hub        *nats.Hub
	link       *nats.Link
	name, life string
	connected  bool
	fault      string
	joining    bool

	hosts map[string]*host
	early []*mail.Dial
}

// host is another member, and the actor that stands for it.
type host struct {
	messages.Host
	pid      *actor.PID
	life     string
	failures supervision.Failures
	// dials are those that the actor has not confirmed with [mail.Taken]. Its mail is discarded when it ends.
	dials []*mail.Dial
}

// dropDials makes their senders dial again.
func (h *host) dropDials() {
	for _, dial := range h.dials {
		_ = dial.Stream.Close()
	}
	h.dials = nil
}

func (s *supervisor) Receive(ctx actor.Context) {
	s.ctx = ctx
	switch msg := ctx.Message().(type) {
	case *mail.Roster:
		s.meet(msg)
	case *mail.Call:
		s.serve(msg)
	case *tried:
		s.tried(msg)
	case *nats.Heard:
		if msg.Link == s.link {
			s.heard(msg.Message)
		}
	case *mail.Dial:
		s.dial(msg)
	case *mail.Taken:
		for _, h := range s.hosts {
			if msg.By.Equal(h.pid) {
				h.dials = slices.Delete(h.dials, 0, 1)
			}
		}
	case *mail.HostState:
		if h := s.hosts[msg.Name]; h != nil && ctx.Sender().Equal(h.pid) {
			h.Host = msg.Host
			s.tell(msg)
		}
	case *mail.HostEvent, *mail.HostWorkflows, *mail.HostAlerts:
		s.pass(msg)
	case *supervision.Down:
		s.down(msg.Who)
	case *supervision.Timeout:
		s.timeout(msg)
	case *actor.Stopping:
		s.disconnect(nats.Presence{Stopping: true})
	}
}

func (s *supervisor) meet(roster *mail.Roster) {
	before := s.roster
	s.roster = roster
	if before == nil {
		s.resume()
		return
	}
	if !before.Router.Equal(roster.Router) {
		s.ctx.Send(roster.Router, &mail.Named{Host: s.name})
	}
	s.tellPeers(roster)
}

func (s *supervisor) tellPeers(message any) {
	for _, h := range s.hosts {
		if h.pid != nil {
			s.ctx.Send(h.pid, message)
		}
	}
}

// tell gives the router and the index a message about a host.
func (s *supervisor) tell(message any) {
	s.ctx.Send(s.roster.Router, message)
	s.ctx.Send(s.roster.Workflows, message)
}

// pass hands on what a peer has mirrored, in order with its host's state.
func (s *supervisor) pass(message any) {
	for _, h := range s.hosts {
		if !s.ctx.Sender().Equal(h.pid) {
			continue
		}
		switch message.(type) {
		case *mail.HostWorkflows:
			s.ctx.Send(s.roster.Workflows, message)
		case *mail.HostAlerts:
			s.ctx.Send(s.roster.Notifier, message)
		default:
			s.ctx.Send(s.roster.Router, message)
		}
	}
}

func (s *supervisor) connect(route nats.Route) {
	s.name, s.life, s.fault = route.Name, uuid.NewString(), ""
	s.link = route.Connect(supervision.Mailer(s.ctx))
	s.tell(&mail.Named{Host: s.name})
	s.timers.Set(s.ctx, settledDown{}, settling)
	s.timers.Set(s.ctx, beatDue{}, beat)
	if m := s.membership; m != nil {
		s.know(m.Hub)
		for name := range m.Members {
			s.know(name)
		}
	}
}

func (s *supervisor) disconnect(goodbye nats.Presence) {
	if s.link != nil {
		s.announce(goodbye)
	}
	s.timers.Stop()
	for name := range s.hosts {
		s.forget(name)
	}
	s.link.Close()
	s.hub.Close()
	s.link, s.hub, s.name, s.connected = nil, nil, "", false
	s.dialEarly()
}

func (s *supervisor) timeout(timeout *supervision.Timeout) {
	if !s.timers.Due(timeout) {
		return
	}
	switch key := timeout.Key.(type) {
	case beatDue:
		s.announce(nats.Presence{})
		s.timers.Set(s.ctx, key, beat)
	case settledDown:
		s.dialEarly()
	case resumeDue:
		s.resume()
	case *host:
		s.spawn(key)
	}
}

func (s *supervisor) announce(presence nats.Presence) {
	presence.Protocol, presence.Version, presence.Level, presence.Life = nats.Protocol, version.Number, wire.Level, s.life
	if s.membership.Serves() {
		presence.Members = slices.Collect(maps.Keys(s.membership.Members))
	}
	s.link.Announce(&presence)
}

func (s *supervisor) heard(message any) {
	switch msg := message.(type) {
	case nats.LinkState:
		s.linkIs(msg)
	case *nats.Presence:
		s.present(msg)
	case *nats.Frame:
		if h := s.hosts[msg.Host]; h != nil && h.pid != nil {
			s.ctx.Send(h.pid, msg)
		}
	}
}

func (s *supervisor) linkIs(state nats.LinkState) {
	if state.Err != nil && state.Err.Error() != s.fault {
		s.fault = state.Err.Error()
		s.setup.Log.Warn().Err(state.Err).Msg("the link to the fleet has a fault")
	}
	was := s.connected
	s.connected = state.Up
	switch {
	case state.Up && !was:
		s.fault, s.life = "", uuid.NewString() // a new life makes the others answer at once
		s.announce(nats.Presence{})
	case !state.Up && was:
		for _, h := range s.hosts {
			h.life = ""
		}
		s.tellPeers(&cut{})
	}
}

func (s *supervisor) present(p *nats.Presence) {
	if p.Host == s.name {
		s.fault = "another daemon uses this host's name"
		return
	}
	if m := s.membership; m != nil && p.Host == m.Hub && p.Members != nil {
		for name := range s.hosts {
			if !slices.Contains(p.Members, name) {
				s.forget(name)
			}
		}
		for _, name := range p.Members { // so that a list names one that is down
			s.know(name)
		}
	}
	if p.Leaving || (s.membership.Serves() && s.membership.Members[p.Host] == "") {
		s.left(p.Host)
		return
	}
	h := s.know(p.Host)
	if h == nil || h.pid == nil {
		return
	}
	if h.life != p.Life { // it must know this host before a tunnel from here arrives
		h.life = p.Life
		s.announce(nats.Presence{})
	}
	s.ctx.Send(h.pid, p)
	s.dialEarly()
}

// know returns nil for this host, and past the limit.
func (s *supervisor) know(name string) *host {
	if s.hosts[name] == nil && name != s.name && fleet.ValidHost(name) && len(s.hosts) < maxHosts {
		s.hosts[name] = &host{Host: messages.Host{Name: name}}
		s.spawn(s.hosts[name])
	}
	return s.hosts[name]
}

func (s *supervisor) spawn(h *host) {
	born := peer{setup: s.setup, roster: s.roster, link: s.link, view: fleet.View{From: h.Name, Self: s.name}}
	h.pid, h.life = s.ctx.SpawnPrefix(s.setup.Props(messages.RolePeer, func() actor.Actor { return &born }), messages.RolePeer), ""
	h.Host = messages.Host{Name: h.Name, Fault: notHeard}
	s.tell(&mail.HostState{Host: h.Host})
}

func (s *supervisor) forget(name string) {
	if h := s.hosts[name]; h != nil {
		delete(s.hosts, name)
		s.timers.Clear(h)
		h.dropDials()
		s.tell(&mail.HostState{Host: h.Host, Gone: true})
		if h.pid != nil {
			s.ctx.Stop(h.pid)
		}
	}
}

func (s *supervisor) down(pid *actor.PID) {
	for _, h := range s.hosts {
		if pid.Equal(h.pid) {
			delay, _ := mail.Restarts().Fail(&h.failures, time.Now()) // another host's faults never stop this daemon
			h.pid = nil
			h.dropDials()
			s.timers.Set(s.ctx, h, delay)
		}
	}
}

func (s *supervisor) dial(dial *mail.Dial) {
	switch h := s.hosts[dial.Host]; {
	case (h == nil || h.life == "") && s.timers.Running(settledDown{}):
		s.early = append(s.early, dial)
	case !s.connected && (s.membership != nil || s.setup.Settings.Fleet.Name != ""): // who is a member cannot be known now
		refuse(s.ctx, dial, rpcerr.HostUnreachable(dial.Host, cmp.Or(s.fault, linkLost)))
	case s.link == nil:
		refuse(s.ctx, dial, rpcerr.New(messages.CodeNotFound, "fleet.none", "no session matches: this daemon is in no fleet, so it knows no host %q", dial.Host))
	case h == nil:
		refuse(s.ctx, dial, rpcerr.New(messages.CodeNotFound, "fleet.unknown_host", "no session matches: the fleet has no host %q", dial.Host))
	case h.pid == nil:
		refuse(s.ctx, dial, rpcerr.HostUnreachable(dial.Host, cmp.Or(h.Fault, notHeard)))
	default:
		h.dials = append(h.dials, dial)
		s.ctx.Request(h.pid, dial)
	}
}

func (s *supervisor) dialEarly() {
	early := s.early
	s.early = nil
	for _, dial := range early {
		s.dial(dial)
	}
}

func refuse(ctx actor.Context, dial *mail.Dial, err *messages.Error) {
	ctx.Send(dial.From, &mail.DialFailed{Stream: dial.Stream, Err: err})
	_ = dial.Stream.Close()
}
