package agent

import (
	"github.com/acpmux-actors/acpmux-actors/internal/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// A Command is something a chat tells its agent.
type Command interface{ command() }

// Prompt opens a turn, which one [TurnEnded] with this PromptID closes.
// The chat sends no other prompt meanwhile.
type Prompt struct {
	PromptID string
	// Blocks are whole: none refers to a blob.
	Blocks []messages.Block
	// FromAgent marks words that are not the person's.
	FromAgent bool
}

// Cancel asks the agent to end the running turn.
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

func (Prompt) command()    {}
func (Cancel) command()    {}
func (Decide) command()    {}
func (SetMode) command()   {}
func (SetModel) command()  {}
func (SetConfig) command() {}
