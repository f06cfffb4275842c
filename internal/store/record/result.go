package record

// The kinds that tell of a helper's results. In its lead's log, a result is a [Message].
const (
	KindResultDelivered = "result_delivered"
	KindResultWaived    = "result_waived"
	KindResultRead      = "result_read"
)

var resultKinds = []Kind{
	kind[ResultDelivered](KindResultDelivered, written, Tidying, asItself),
	kind[ResultWaived](KindResultWaived, written, Tidying, unheard),
	kind[ResultRead](KindResultRead, durable, Tidying, unheard),
}

// Result marks the [Message] that says how a helper's turn ended.
type Result struct {
	TurnID  string `json:"turnId"`
	TurnSeq int64  `json:"turnSeq"`
	EndedAt int64  `json:"endedAt"`
	Status  string `json:"status"`
	// Read is set if the model has got it from a tool or a command, so that it is logged and not sent.
	Read bool `json:"read,omitzero"`
	// Again is set if it has had its card, in a turn that ended before any model had seen it.
	Again bool `json:"again,omitzero"`
}

// ResultDelivered ends a helper's debt: its lead has the result of this turn on disk, unless the lead is Gone.
type ResultDelivered struct {
	TurnID string `json:"turnId"`
	Gone   bool   `json:"gone,omitzero"`
}

// ResultWaived says that a helper's lead has no use for the news that this turn was cancelled.
type ResultWaived struct {
	TurnID string `json:"turnId"`
}

// ResultRead says that a lead has read the replies of these turns of its helpers, whose results it does not have.
type ResultRead struct {
	TurnIDs []string `json:"turnIds"`
}
