package agent

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// A Command is something a chat tells its agent.
type Command interface{ command() }

// Prompt opens a turn, which one [TurnEnded] with this PromptID closes.
// The chat sends no other prompt meanwhile.
type Prompt struct {
	PromptID, TurnID string
	// Blocks are whole: none refers to a blob.
	Blocks []messages.Block
	// FromAgent marks words that are not the person's.
	FromAgent bool
	// Try is how far an earlier process got with this turn.
	Try Try
	// Replaces is the sending that [Anew] takes the place of, unless that is the first of this turn.
	Replaces record.Sending `json:",omitzero"`
}

// RecapOpening begins the block that retells a conversation to an agent which has lost it.
const RecapOpening = "You are taking over this conversation from another agent. Its most recent part was:"

// Try says what a conversation that was resumed in the middle of a turn holds of it.
type Try string

// The tries.
const (
	First Try = ""
	// Anew takes the place of a prompt on which nothing was done. An agent that can forget that one should.
	Anew Try = "anew"
	// Onward goes on from what was done.
	Onward Try = "onward"
)

// SetGrants replaces what the agent may do unasked. One that is not [Ready.Revokes] passes it over.
type SetGrants struct {
	Grants []record.Grant
}

// Allow bounds the sum of the costs in all [Spent] events of this process, past ones included. Once that is reached, the
// translator lets no further model call begin, as far as its agent permits. A later one replaces it.
type Allow struct {
	USD       float64
	Unbounded bool
	// PauseUSD, unless 0, is the sum from which the next model call waits for a later Allow.
	PauseUSD float64 `json:",omitzero"`
}

// Steer is a message for the running turn, which the agent may just have ended.
// One [SteerFate] that is not [Kept] follows, unless the process exits.
type Steer struct {
	PromptID  string
	Blocks    []messages.Block
	FromAgent bool
}

// Withdraw asks for a steer back. A [SteerFate] follows, unless the steer has had its last.
type Withdraw struct{ PromptID string }

// SendNow makes the agent read a steer at once. One [Answered] with this Key follows, with an Err if it cannot.
type SendNow struct{ Key, PromptID string }

// MeasureContext asks what fills the context. The answer, if any, is a session_info_update.
type MeasureContext struct{}

// Reconnect restarts an MCP server. One [Answered] with this Key follows.
type Reconnect struct{ Key, Server string }

// ListServers asks for [Servers], whether or not they have changed.
type ListServers struct{}

// StopSubagent ends a workflow or a subagent, by its id. One [Answered] with this Key follows.
type StopSubagent struct{ Key, ID string }

// Cancel asks the agent to end the running turn, and to drop the steers that it has not read.
type Cancel struct{}

// Decide answers a [PermissionAsked]. An empty OptionID cancels it.
type Decide struct {
	Key      string
	OptionID string
	Answers  map[string]string
}

// SetMode changes the mode. One [Answered] with this Key follows.
type SetMode struct{ Key, ModeID string }

// SetModel changes the model. One [Answered] with this Key follows.
type SetModel struct{ Key, ModelID string }

// SetConfig changes an option. One [Answered] with this Key follows.
type SetConfig struct {
	Key, ConfigID string
	Value         jsonx.Raw
}

func (Allow) command()          {}
func (Prompt) command()         {}
func (SetGrants) command()      {}
func (Cancel) command()         {}
func (Decide) command()         {}
func (SetMode) command()        {}
func (SetModel) command()       {}
func (SetConfig) command()      {}
func (Steer) command()          {}
func (Withdraw) command()       {}
func (SendNow) command()        {}
func (MeasureContext) command() {}
func (Reconnect) command()      {}
func (ListServers) command()    {}
func (StopSubagent) command()   {}
