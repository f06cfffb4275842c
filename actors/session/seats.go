package session

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
)

// seats holds the ids of the harnesses that may run an agent.
type seats map[string]bool

func (s seats) grant(ctx actor.Context, seat *mail.Seat) {
	if len(s) >= seat.Limit {
		ctx.Send(seat.For, &mail.Seated{Err: rpcerr.TooManyAgents(seat.Limit)})
		return
	}
	s[seat.For.Id] = true
	ctx.Watch(seat.For)
	ctx.Send(seat.For, &mail.Seated{})
}
