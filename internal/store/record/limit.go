package record

import "github.com/acpmux-actors/acpmux-actors/messages"

// The kinds that tell of a chat at a usage limit.
const (
	KindTurnWaiting   = "turn_waiting"
	KindTurnContinued = "turn_continued"
	KindOnLimit       = "on_limit"
	KindPriority      = "priority"
)

var limitKinds = []Kind{
	kind[TurnWaiting](KindTurnWaiting, durable, Transcript, asItself),
	kind[TurnContinued](KindTurnContinued, durable, Transcript, asItself),
	kind[OnLimit](KindOnLimit, durable, noGroup, asItself),
	kind[Priority](KindPriority, durable, noGroup, asItself),
}

// TurnWaiting says that the open turn is with no agent, and goes to none before a [TurnContinued]. A later one replaces it.
type TurnWaiting struct {
	TurnID string `json:"turnId"`
	// WaitsFor and Limit are as in [messages.Summary].
	WaitsFor string          `json:"waitsFor"`
	Limit    *messages.Limit `json:"limit,omitzero"`
	// Until is the end of a backoff, and Tries counts the backoffs in a row.
	Until int64 `json:"until,omitzero"`
	Tries int   `json:"tries,omitzero"`
	// Error is set if this turn has just been rejected.
	Error  string `json:"error,omitzero"`
	CutOff CutOff `json:"cutOff,omitzero"`
}

// TurnContinued is the mark that a turn which waited may have reached the agent.
type TurnContinued struct {
	TurnID string `json:"turnId"`
}

// CutOff is where a turn's work has stopped, and why.
type CutOff struct {
	// By is as [messages.Summary.CutOff].
	By      string `json:"by,omitzero"`
	Reached Reach  `json:"reached,omitzero"`
	// Sent is the last time that the work went to an agent.
	Sent Sending `json:"sent,omitzero"`
}

// Reach is how much of a turn the agent's conversation has got.
type Reach string

// The reaches.
const (
	ReachedNothing Reach = ""
	ReachedPrompt  Reach = "prompt" // on which nothing was done
	ReachedWork    Reach = "work"
	ReachedUnknown Reach = "unknown"
)

// Sending is one time that a prompt went to an agent, by the names that it had there.
type Sending struct {
	TurnID   string `json:"turnId"`
	PromptID string `json:"promptId"`
	Try      string `json:"try,omitzero"`
}

// Resumes names the turn that another goes on with.
type Resumes struct {
	TurnID string `json:"turnId"`
	// After is what had cut that one off.
	After string `json:"after"`
}

// OnLimit is a change of what the chat's turns do at a usage limit.
type OnLimit struct {
	OnLimit messages.OnLimit `json:"onLimit"`
}

// Priority is a change of the chat's claim on its account.
type Priority struct {
	Priority messages.Priority `json:"priority"`
}
