package mail

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Seat asks the supervisor of chats for leave to run a chat's agent, unless Limit others run.
// It is answered by [Seated]. The seat is kept until the harness actor that it is for sends [Unseat] or ends.
type Seat struct {
	Quiet
	For   *actor.PID
	Limit int
}

// Seated answers [Seat].
type Seated struct {
	Quiet
	Err *messages.Error
}

// Unseat gives a seat back before the chat hears of the exit, so that whoever is told of it finds the seat free.
type Unseat struct {
	Quiet
	For *actor.PID
}

// Census is a status on its way from the router, by the root, the keepers and the supervisor of connections,
// to the caller. Each sends on a copy with its own counts.
type Census struct {
	Quiet
	Call   *Call
	Status messages.DaemonStatus
	// Names maps the ids of the chats that have agents to their names.
	Names map[string]string
	// Next is where the keepers send it.
	Next *actor.PID
}
