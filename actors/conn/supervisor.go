package conn

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// SupervisorProps makes the parent of all connections. It takes [mail.Accept], and needs [mail.Peers] first.
// A connection that fails is closed and not replaced: its client reconnects.
func SupervisorProps(setup *mail.Setup) *actor.Props {
	return setup.Props(func() actor.Actor { return &supervisor{setup: setup} })
}

type supervisor struct {
	setup    *mail.Setup
	peers    *mail.Peers
	open     int
	draining bool
}

func (s *supervisor) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *mail.Accept:
		if s.draining {
			_ = msg.Stream.Close()
			return
		}
		s.open++
		peers := s.peers
		ctx.SpawnPrefix(s.setup.Props(func() actor.Actor { return newConn(s.setup, peers, msg) }), "conn")
	case *mail.Peers:
		s.peers = msg
		tellChildren(ctx, msg)
	case *mail.Drain:
		s.draining = true
		tellChildren(ctx, msg)
	case *supervision.Down:
		s.open--
	default:
		return
	}
	if s.draining && s.open == 0 {
		ctx.Stop(ctx.Self())
	}
}

func tellChildren(ctx actor.Context, message any) {
	for _, child := range ctx.Children() {
		ctx.Send(child, message)
	}
}
