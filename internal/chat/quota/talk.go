// Package quota plans the use of one account by many chats, and does no I/O.
package quota

import "github.com/acpmux-actors/acpmux-actors/messages"

// Wish is a turn that may not go to its agent without leave. It lasts until a [Verdict] gives that, or the turn is over.
// A later one of the same chat replaces it.
type Wish struct {
	TurnID string `json:"turnId"`
	// Since is when the turn began, which orders the turns of one priority.
	Since int64 `json:"since"`
	// Waits is set if the turn sits out a limit, and Background if it leaves the reserve to others.
	Waits      bool `json:"waits,omitzero"`
	Background bool `json:"background,omitzero"`
	// Limit is the one that has rejected it at RejectedAt, if any, so that a planner which has lost its memory learns of it again.
	Limit      *messages.Limit `json:"limit,omitzero"`
	RejectedAt int64           `json:"rejectedAt,omitzero"`
}

// Report is what a chat tells the planner of its account. Beside Harness, Began and Retried, one field is set.
type Report struct {
	// Harness is the chat's at the time, which a failover may since have changed.
	Harness string
	// Began is the earliest that the model call behind Windows or Served can have begun. Good news counts only if it is newer than the bad.
	Began int64
	// Retried is set if that call put a limit to the test: the chat's last one was rejected, or someone has asked for a try.
	Retried bool

	// Windows are as the agent has just given them.
	Windows []messages.UsageWindow
	// Rejected is the limit that a model call has met.
	Rejected *messages.Limit
	// Served says that the model has begun to answer, for the first time since Began.
	Served bool
	Wish   *Wish
	// Over is the id of a turn that had a wish, and has ended or gone on without leave.
	Over string
}

// Verdict answers a [Wish]. One that holds the turn back is followed by others, the last of which gives leave.
type Verdict struct {
	TurnID string
	// WaitsFor is as in [messages.Summary], and empty for leave.
	WaitsFor string
	Limit    *messages.Limit
}
