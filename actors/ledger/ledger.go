// Package ledger is the actor that keeps what every chat has spent, and the budgets that span chats.
package ledger

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Props makes the actor. It needs [mail.Roster] first.
func Props(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RoleLedger, func() actor.Actor { return &ledger{setup: setup} })
}

type ledger struct {
	setup  *mail.Setup
	roster *mail.Roster
}

func (a *ledger) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *mail.Roster:
		a.roster = msg
	case *mail.Call:
		ctx.Send(msg.From, &mail.Answer{Token: msg.Token, Err: rpcerr.Unrouted("ledger", msg.Request)})
	}
}
