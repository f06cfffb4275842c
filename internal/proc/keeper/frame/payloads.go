package frame

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"io"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/runner"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// Greeting is what a daemon tells its keeper.
type Greeting struct {
	Version int `json:"version"`
	// GraceMs is how long the agents wait if this daemon goes.
	GraceMs int64 `json:"graceMs"`
	// Restarting is the pid of a daemon that is about to replace itself. While that lives, it is given time for any start.
	Restarting int `json:"restarting,omitzero"`
	// Trust is kept from the first greeting.
	Trust Trust `json:"trust,omitzero"`
}

// Trust is what a keeper holds for the daemons to come.
type Trust struct {
	// Secret signs the tokens of the agents' own commands.
	Secret []byte `json:"secret"`
	// Fingerprint is that of the keeper's program.
	Fingerprint string `json:"fingerprint"`
	// StartedAt is in Unix nanoseconds.
	StartedAt int64 `json:"startedAt"`
}

// Account is what a keeper tells its daemon.
type Account struct {
	Version int    `json:"version"`
	Release string `json:"release"`
	Build   string `json:"build"`
	// Commands are those that it can pass on.
	Commands []string `json:"commands"`
	Trust    Trust    `json:"trust"`
	// Agents maps each agent to its chat.
	Agents map[uint64]string `json:"agents"`
	// Unreachable is why the next daemon would not find it, if that is so.
	Unreachable string `json:"unreachable,omitzero"`
}

// Frame wraps it.
func (g Greeting) Frame() Frame { return Frame{Kind: Hello, Payload: jsonx.Must(g)} }

// Order starts an agent. It travels as a gob, since paths and environments need not be UTF-8.
type Order struct {
	Recipe runner.Recipe
	// Grace is as in [Greeting]. The config may have changed since that.
	Grace time.Duration
}

// Frame wraps it.
func (o *Order) Frame(agent uint64) Frame {
	var payload bytes.Buffer
	if err := gob.NewEncoder(&payload).Encode(o); err != nil {
		panic(err)
	}
	return Frame{Kind: Start, Agent: agent, Payload: payload.Bytes()}
}

// ReadOrder reads the payload of a [Start].
func ReadOrder(payload []byte) (*Order, error) {
	order := new(Order)
	return order, gob.NewDecoder(bytes.NewReader(payload)).Decode(order)
}

// Events is the payload of a [Said].
type Events struct {
	Events []agent.Event
	// Told is the number of the last command that has arrived.
	Told uint64
	// WantsLogged asks for a [Logged].
	WantsLogged bool
}

const eventsHeadSize = 8 + 1

// Batch is a [Said] frame that lacks only its numbers. It is made in place, since an event may be huge.
type Batch []byte

// NewBatch encodes events.
func NewBatch(events []agent.Event) Batch {
	var heads [headSize + eventsHeadSize]byte
	return agent.AppendEvents(heads[:], events)
}

// Seal gives the frame as it travels.
func (b Batch) Seal(agentID, number, told uint64, wantsLogged bool) []byte {
	Frame{Kind: Said, Agent: agentID, Number: number}.appendHead(b[:0], len(b)-headSize)
	binary.BigEndian.PutUint64(b[headSize:], told)
	if wantsLogged {
		b[headSize+8] = 1
	}
	return b
}

// ReadEvents reads the payload of a [Said].
func ReadEvents(payload []byte) (Events, error) {
	if len(payload) < eventsHeadSize {
		return Events{}, io.ErrUnexpectedEOF
	}
	events, err := agent.DecodeEvents(payload[eventsHeadSize:])
	return Events{events, binary.BigEndian.Uint64(payload), payload[8] != 0}, err
}
