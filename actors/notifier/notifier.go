// Package notifier is the actor that tells a person who is away what needs them.
package notifier

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Props makes the actor. It needs [mail.Roster] first.
func Props(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RoleNotifier, func() actor.Actor { return &notifier{setup: setup} })
}

type notifier struct {
	setup  *mail.Setup
	roster *mail.Roster
}

func (a *notifier) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *mail.Roster:
		a.roster = msg
	case *mail.Call:
		ctx.Send(msg.From, &mail.Answer{Token: msg.Token, Err: rpcerr.Unrouted("notifier", msg.Request)})
	}
}
