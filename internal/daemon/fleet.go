//go:build !nofleet

package daemon

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/actors/peer"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
)

func fleetProps(setup *mail.Setup) *actor.Props { return peer.SupervisorProps(setup) }
