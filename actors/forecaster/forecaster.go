// Package forecaster is the actor that forecasts which chats' changes would not merge.
package forecaster

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Props makes the actor.
func Props(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RoleForecaster, func() actor.Actor { return &forecaster{setup: setup} })
}

type forecaster struct{ setup *mail.Setup }

func (*forecaster) Receive(actor.Context) {}
