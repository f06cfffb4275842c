// Package planner is the actor that decides, for each account, which turns may use it.
package planner

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Props makes the actor. It needs [mail.Roster] first.
func Props(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RolePlanner, func() actor.Actor { return &planner{setup: setup} })
}

type planner struct {
	setup  *mail.Setup
	roster *mail.Roster
}

func (a *planner) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *mail.Roster:
		a.roster = msg
	case *mail.Call:
		ctx.Send(msg.From, &mail.Answer{Token: msg.Token, Err: rpcerr.Unrouted("planner", msg.Request)})
	}
}
