package mail

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// AgentSaid is what a harness heard, in order. After the agent's exit the harness waits to be stopped.
type AgentSaid struct {
	Quiet
	From   *actor.PID
	Events []agent.Event
	// Heard is the keeper's number for the last event, and Told that of the last command which it has. Both are 0 for news from elsewhere.
	Heard, Told uint64
	// Credit, unless nil, is to be sent back once the events are logged.
	Credit *Credit
}

// Credit lets more of an agent's output be read: so many bytes or, in a keeper, for the events up to Heard.
type Credit struct {
	Quiet
	Bytes int
	Heard uint64
}

// Tell gives a harness a command for its agent.
type Tell struct {
	Quiet
	Command agent.Command
	Number  uint64
}

// Survivor is an agent that has outlived a daemon.
type Survivor struct {
	Agent    uint64
	Survival chat.Survival
}

// Lodge has a keeper start an agent, or with Order nil go on after the event Heard of a [Survivor].
// The agent is ended when the harness From ends.
type Lodge struct {
	Quiet
	From         *actor.PID
	Agent, Heard uint64
	Chat         string
	// Order is the frame that starts it.
	Order []byte
	// Lane is that of From, and Report its mailer.
	Lane   *supervision.Lane
	Report func(any)
}

// Evict ends a [Survivor] that its chat does not want.
type Evict struct {
	Quiet
	Agent uint64
}

// ToKeeper is an encoded frame for an agent's keeper. If it holds a Command that the keeper lacks, [Lacking] comes back.
type ToKeeper struct {
	Quiet
	Agent   uint64
	Frame   []byte
	Command agent.Command
	// Ends is set if the frame ends the agent, which must not wait for a keeper that is suspended.
	Ends bool
}

// Lacking is a command that was not passed on.
type Lacking struct {
	Quiet
	Command agent.Command
	Err     *messages.Error
}

// FromKeeper is the payload of a frame of events, the last of which has Number.
type FromKeeper struct {
	Quiet
	Number  uint64
	Payload []byte
	// Lane is that of the keepers.
	Lane *supervision.Lane
}

// Lost says that an agent has ended with no word from its keeper.
type Lost struct {
	Quiet
	Err *messages.Error
}

// Prepare asks an actor to make ready for the daemon's restart, and to go on working. It answers From with [Prepared].
type Prepare struct {
	Quiet
	From *actor.PID
}

// Prepared has an Err if a restart now would lose something.
type Prepared struct {
	Quiet
	By  *actor.PID
	Err error
}
