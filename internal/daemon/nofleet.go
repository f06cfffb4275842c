//go:build nofleet

package daemon

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/fleet/member"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const leftOut = "this program was built with the tag nofleet, and so cannot be in a fleet"

// fleetProps makes an actor that answers in the fleet's place.
func fleetProps(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RoleFleet, func() actor.Actor { return &noFleet{setup: setup} })
}

type noFleet struct {
	setup *mail.Setup
	// fault is set if the home is in a fleet all the same.
	fault string
}

func (n *noFleet) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		if m, err := member.Load(n.setup.Home); m != nil || err != nil || n.setup.Settings.Fleet.Name != "" {
			n.fault = leftOut
			n.setup.Log.Warn().Msg("the home is in a fleet, but " + leftOut)
		}
	case *mail.Call:
		answer := &mail.Answer{Token: msg.Token, Err: rpcerr.Refused("fleet.not_built", leftOut)}
		if _, looks := msg.Request.(*messages.GetFleet); looks {
			answer.Result, answer.Err = messages.Fleet{Fault: n.fault}, nil
		}
		ctx.Send(msg.From, answer)
	case *mail.Dial:
		refusal := rpcerr.New(messages.CodeNotFound, "fleet.none", "no session matches: %s", leftOut)
		ctx.Send(msg.From, &mail.DialFailed{Stream: msg.Stream, Err: refusal})
		_ = msg.Stream.Close()
	}
}
