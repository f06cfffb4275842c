package mail

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/forecast"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Workers tells the forecaster, by id, of chats that have changed or, with All, of every chat. The zero value is one that counts no more.
type Workers struct {
	Quiet
	Chats map[string]forecast.Chat
	All   bool
}

// Recheck asks the forecaster whether a chat's conflicts still stand, since a person is looking at them.
// From is sent Done once the router has been told.
type Recheck struct {
	Quiet
	ID   string
	From *actor.PID
	Done any
}

// Conflicts are the forecaster's for the router, by chat. Those with chats have no names.
type Conflicts struct {
	Quiet
	ByChat map[string][]messages.Conflict
}
