package messages

// HelperResult is how a helper's turn ended, as its lead gets it.
type HelperResult struct {
	// SessionID and Name are the helper's.
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	TurnID    string `json:"turnId"`
	// Status is [TurnCompleted], [TurnCancelled] or [TurnFailed], and Text the reply or the error.
	Status string `json:"status"`
	Text   string `json:"text"`
}

// TakeResults waits for the results of a lead's helpers, from inside that lead. One that is taken opens no turn. Result: [Results].
type TakeResults struct {
	SessionID string `json:"sessionId"`
	// From holds the ids of helpers, and defaults to all.
	From []string `json:"from,omitempty"`
	// TimeoutMs of 0 takes only what is there.
	TimeoutMs int64 `json:"timeoutMs,omitzero"`
	// RequestID, a new UUID, makes a repeat give the same results.
	RequestID string `json:"requestId"`
}

// Method implements [Request].
func (TakeResults) Method() string { return "_acpmux/take_results" }

// Results are oldest first, and none if the time ran out.
type Results struct {
	Results []HelperResult `json:"results"`
}

// IgnoreDeadLetterLogging keeps agents' words out of the actor system's log.
func (Results) IgnoreDeadLetterLogging() {}
