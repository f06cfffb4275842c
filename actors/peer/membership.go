package peer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet/member"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet/nats"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// tried reports whether an invite's server took its credential.
type tried struct {
	mail.Quiet
	call       *mail.Call
	membership *member.Membership
	err        error
}

// resume takes up the fleet that the config or the home names. A fault here never stops the daemon.
func (s *supervisor) resume() {
	s.tell(&mail.Named{})
	if own := s.setup.Settings.Fleet; own.Name != "" {
		for _, path := range []*string{&own.CredentialsFile, &own.CAFile, &own.CertFile, &own.KeyFile} {
			*path = config.ExpandHome(*path, s.setup.Env)
		}
		s.connect(nats.RouteOf(own))
		return
	}
	m, err := member.Load(s.setup.Home)
	s.membership = m
	if m.Serves() {
		s.hub, err = nats.Serve(m)
	}
	if err != nil {
		if err.Error() != s.fault {
			s.fault = err.Error()
			s.setup.Log.Error().Err(err).Msg("the fleet cannot be taken up")
		}
		if m.Serves() { // its port may come free, or its address come up
			s.timers.Set(s.ctx, resumeDue{}, beat)
		}
	} else if m != nil {
		s.connect(nats.RouteTo(m, s.hub))
	}
}

func (s *supervisor) serve(call *mail.Call) {
	var result any
	var err *messages.Error
	switch r := call.Request.(type) {
	case *messages.ServeFleet:
		err = s.found(r)
	case *messages.JoinFleet:
		if err = s.join(call, r); err == nil {
			return
		}
	case *messages.InviteHost:
		result, err = s.invite(r)
	case *messages.RevokeHost:
		err = s.revoke(r.Name)
	case *messages.LeaveFleet:
		err = s.leave()
	case *messages.GetFleet:
	default:
		err = rpcerr.Unrouted("fleet", r)
	}
	s.answer(call, result, err)
}

func (s *supervisor) answer(call *mail.Call, result any, err *messages.Error) {
	if result == nil {
		result = s.describe()
	}
	s.ctx.Send(call.From, &mail.Answer{Token: call.Token, Result: result, Err: err})
}

func (s *supervisor) describe() messages.Fleet {
	f := messages.Fleet{Name: s.name, Connected: s.connected, Fault: s.fault, Hosts: []messages.Host{}}
	if m := s.membership; m != nil {
		f.Name = m.Name
		if m.Serves() {
			f.Listen = m.Address
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.hosts)) {
		f.Hosts = append(f.Hosts, s.hosts[name].Host)
	}
	return f
}

func failed(reason string, err error) *messages.Error {
	if err == nil {
		return nil
	}
	return rpcerr.Refused("fleet."+reason, "%v", err)
}

func (s *supervisor) alone() *messages.Error {
	if s.membership != nil || s.link != nil || s.joining {
		return rpcerr.Refused("fleet.joined", "this daemon is in a fleet already; leave that first")
	}
	return nil
}

func (s *supervisor) serving() *messages.Error {
	switch {
	case s.hub != nil:
		return nil
	case s.membership.Serves():
		return rpcerr.Refused("fleet.not_serving", "the fleet's server is not running: %s", s.fault)
	}
	return rpcerr.Refused("fleet.not_serving", "only the host that runs `fleet serve` can do this")
}

func (s *supervisor) found(r *messages.ServeFleet) *messages.Error {
	if err := s.alone(); err != nil {
		return err
	}
	m, err := member.Found(r.Name, cmp.Or(r.Listen, fleet.DefaultListen))
	if err != nil {
		return failed("serve_failed", err)
	}
	hub, err := nats.Serve(m)
	if err == nil {
		m.Address = hub.Address(m.Address)
		err = m.Save(s.setup.Home)
	}
	if err != nil {
		hub.Close()
		return failed("serve_failed", err)
	}
	s.membership, s.hub = m, hub
	s.connect(nats.RouteTo(m, hub))
	return nil
}

func (s *supervisor) join(call *mail.Call, r *messages.JoinFleet) *messages.Error {
	m, err := member.ParseInvite(r.Invite)
	if err != nil {
		return rpcerr.Params("fleet.bad_invite", "this is not a join string: %v", err)
	}
	if err := s.alone(); err != nil {
		return err
	}
	s.joining = true
	report := supervision.Mailer(s.ctx)
	routine.Go(report, func() { report(&tried{call: call, membership: m, err: nats.RouteTo(m, nil).Try()}) })
	return nil
}

func (s *supervisor) tried(t *tried) {
	s.joining = false
	if t.err != nil {
		s.answer(t.call, nil, rpcerr.Refused("fleet.join_failed", "the fleet at %s was not joined: %v", t.membership.Address, t.err))
		return
	}
	err := t.membership.Save(s.setup.Home)
	if err == nil {
		s.membership = t.membership
		s.connect(nats.RouteTo(s.membership, nil))
	}
	s.answer(t.call, nil, failed("join_failed", err))
}

func (s *supervisor) invite(r *messages.InviteHost) (any, *messages.Error) {
	if err := s.serving(); err != nil {
		return nil, err
	}
	switch members := s.membership.Members; {
	case members[r.Name] != "":
		return nil, rpcerr.Params("fleet.name_taken", "the fleet has a host %s already; revoke it to invite it anew", r.Name)
	case len(members) >= maxHosts:
		return nil, rpcerr.Refused("fleet.full", "a fleet has at most %d hosts", maxHosts)
	}
	m, invite, address := s.membership.Invite(r.Name, r.Address)
	if err := s.admit(m); err != nil {
		return nil, err
	}
	s.know(r.Name)
	return messages.Invitation{Invite: invite, Address: address}, nil
}

func (s *supervisor) revoke(name string) *messages.Error {
	if err := s.serving(); err != nil {
		return err
	}
	if name == s.name || s.membership.Members[name] == "" {
		return rpcerr.New(messages.CodeNotFound, "fleet.unknown_host", "the fleet has no other host %q", name)
	}
	err := s.admit(s.membership.Without(name))
	if err == nil {
		s.forget(name)
	}
	return err
}

func (s *supervisor) admit(m *member.Membership) *messages.Error {
	if err := m.Save(s.setup.Home); err != nil {
		return failed("not_saved", err)
	}
	s.membership = m
	s.announce(nats.Presence{})
	return failed("not_cut_off", s.hub.Admit(m.Members))
}

// left forgets a host that has said goodbye. Its credential ends with that.
func (s *supervisor) left(name string) {
	if s.hub != nil {
		_ = s.revoke(name) // it may be revoked already
	}
	s.forget(name)
}

func (s *supervisor) leave() *messages.Error {
	if s.setup.Settings.Fleet.Name != "" {
		return rpcerr.Refused("fleet.configured", "config.json names this fleet: remove \"fleet\" there and restart the daemon")
	}
	if err := member.Forget(s.setup.Home); err != nil {
		return failed("not_saved", err)
	}
	s.disconnect(nats.Presence{Leaving: true})
	s.membership, s.fault = nil, ""
	s.tell(&mail.Named{})
	return nil
}
