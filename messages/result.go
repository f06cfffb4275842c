package messages

// HelperResult is how a helper's turn ended, as its lead gets it.
type HelperResult struct {
	// SessionID and Name are the helper's.
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	TurnID    string `json:"turnId"`
	// Status is [TurnCompleted], [TurnCancelled] or [TurnFailed], and Text the final reply, or what went wrong.
	Status string `json:"status"`
	Text   string `json:"text"`
}

// DeliverResult gives a lead a result, from inside its helper. The daemon does so by itself, one result at a time
// and until it has the answer. A repeat changes nothing. Result: [Empty].
type DeliverResult struct {
	SessionID string `json:"sessionId"`
	TurnID    string `json:"turnId"`
	TurnSeq   int64  `json:"turnSeq"`
	EndedAt   int64  `json:"endedAt"`
	// Status and Text are as in [HelperResult].
	Status string `json:"status"`
	Text   string `json:"text"`
}

// Method implements [Request].
func (DeliverResult) Method() string { return "_acpmux/deliver_result" }

// TakeResults takes the results that wait in a lead's queue, from inside that lead. [SettleResults] says whether the
// model has got them. Without that they count as read if the running turn completes, and else wait again. Result: [Results].
type TakeResults struct {
	SessionID string `json:"sessionId"`
	// From holds the ids of helpers, and defaults to all.
	From []string `json:"from,omitempty"`
	// RequestID, a new UUID, makes a repeat give the same results.
	RequestID string `json:"requestId"`
}

// Method implements [Request].
func (TakeResults) Method() string { return "_acpmux/take_results" }

// Results are oldest first. More counts those that are left for the next [TakeResults].
type Results struct {
	Results []HelperResult `json:"results"`
	More    int            `json:"more,omitzero"`
}

// SettleResults ends a [TakeResults]. Its results are Read, and open no turn, or else wait again. Result: [Empty].
type SettleResults struct {
	SessionID string `json:"sessionId"`
	RequestID string `json:"requestId"`
	Read      bool   `json:"read"`
}

// Method implements [Request].
func (SettleResults) Method() string { return "_acpmux/settle_results" }

// MarkRead says, from inside a lead, that it has read the replies of these turns of its helpers.
// Their results then open no turn, whether or not they have come yet. Result: [Empty].
type MarkRead struct {
	SessionID string   `json:"sessionId"`
	TurnIDs   []string `json:"turnIds"`
}

// Method implements [Request].
func (MarkRead) Method() string { return "_acpmux/mark_read" }

// Bounds on results.
const (
	// MaxResultBytes is the longest Text of a result.
	MaxResultBytes = 8 << 10
	// MaxMarked is the most turns of one [MarkRead].
	MaxMarked = 100
)

// IgnoreDeadLetterLogging keeps agents' words out of the actor system's log.
func (Results) IgnoreDeadLetterLogging() {}

// IgnoreDeadLetterLogging keeps agents' words out of the actor system's log.
func (DeliverResult) IgnoreDeadLetterLogging() {}
