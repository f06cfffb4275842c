package conn

import (
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// SupervisorProps makes the parent of all connections. It takes [mail.Accept], and needs [mail.Roster] first.
// A connection that fails is closed and not replaced: its client reconnects.
func SupervisorProps(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RoleConns, func() actor.Actor { return &supervisor{setup: setup, census: newCensus()} })
}

type supervisor struct {
	setup    *mail.Setup
	roster   *mail.Roster
	draining bool
	census   census
	// stewards are the connections that were let in past the limit, oldest first.
	stewards []*actor.PID
}

func (s *supervisor) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *mail.Accept:
		defer ctx.Send(ctx.Parent(), &mail.Taken{By: ctx.Self()})
		switch limit := s.setup.Settings.MaxConnections; {
		case s.draining:
			_ = msg.Stream.Close()
		case s.census.hasRoom(msg, limit):
			s.spawn(ctx, msg)
		default:
			s.screen(ctx, *msg, rpcerr.TooManyConnections(limit))
		}
		return
	case *steward:
		if s.draining {
			_ = msg.Stream.Close()
			return
		}
		if s.stewards = append(s.stewards, s.spawn(ctx, &msg.Accept)); len(s.stewards) > maxStewards {
			ctx.Stop(s.stewards[0])
			s.stewards = s.stewards[1:]
		}
	case *pace:
		s.census.slow[msg.conn.Id] = msg.slow
	case *mail.Census:
		s.census.answer(ctx, msg)
	case *mail.Roster:
		s.roster = msg
		tellChildren(ctx, msg)
	case *mail.Drain:
		s.draining = true
		tellChildren(ctx, msg)
	case *supervision.Down:
		s.census.remove(msg.Who)
		s.stewards = slices.DeleteFunc(s.stewards, msg.Who.Equal)
	default:
		return
	}
	if s.draining && s.census.empty() {
		ctx.Stop(ctx.Self())
	}
}

func (s *supervisor) spawn(ctx actor.Context, accept *mail.Accept) *actor.PID {
	roster, lane := s.roster, supervision.NewLane()
	props := s.setup.Props(messages.RoleConn, func() actor.Actor { return newConn(s.setup, roster, accept, lane) }, actor.WithDispatcher(lane))
	pid := ctx.SpawnPrefix(props, messages.RoleConn)
	s.census.add(pid, accept)
	return pid
}

func tellChildren(ctx actor.Context, message any) {
	for _, child := range ctx.Children() {
		ctx.Send(child, message)
	}
}
