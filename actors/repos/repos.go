// Package repos is the actor that changes git repositories for the chats, one job of a repository at a time.
package repos

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Props makes the actor.
func Props(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RoleRepos, func() actor.Actor { return &repos{setup: setup} })
}

type repos struct{ setup *mail.Setup }

func (*repos) Receive(actor.Context) {}
