// Package quota plans the use of one account by many chats, and does no I/O.
package quota

import "github.com/acpmux-actors/acpmux-actors/messages"

// Wish is a turn that may not go to its agent without leave. It lasts until a [Verdict] gives that, or the turn is over.
type Wish struct {
	TurnID string `json:"turnId"`
	// Since is when the turn began, which orders the turns of one priority.
	Since int64 `json:"since"`
	// Waits is set if the turn sits out a limit, and Background if it leaves the reserve to others.
	Waits      bool `json:"waits,omitzero"`
	Background bool `json:"background,omitzero"`
	// Limit is the one that has rejected it, if any, so that a planner which has lost its memory learns of it again.
	Limit *messages.Limit `json:"limit,omitzero"`
}

// Report is what a chat tells the planner of its account. One field is set.
type Report struct {
	// Windows are as the agent has just given them.
	Windows []messages.UsageWindow
	// Rejected is the limit that a model call has met.
	Rejected *messages.Limit
	// Served says that the model has begun to answer the turn, for the first time since it went to the agent.
	Served bool
	Wish   *Wish
	// Over is the id of a turn that had a wish, and has ended.
	Over string
}

// Verdict answers a [Wish]. One that holds the turn back is followed by others, the last of which gives leave.
type Verdict struct {
	TurnID string
	// WaitsFor is as in [messages.Summary], and empty for leave.
	WaitsFor string
	Limit    *messages.Limit
}
