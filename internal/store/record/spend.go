package record

import "github.com/acpmux-actors/acpmux-actors/messages"

// KindSpent tells of what model calls have taken.
const KindSpent = "spent"

var spendKinds = []Kind{
	kind[Spent](KindSpent, durable, noGroup, asItself),
}

// Spent is what the agent's model calls have taken since the last such record.
type Spent struct {
	// Serial rises with each of these records of a chat. It follows the clock, so unlike a seq it is not given out again
	// after the log has lost its tail.
	Serial int64 `json:"serial"`
	// TurnID is empty for spend outside a turn.
	TurnID  string `json:"turnId,omitzero"`
	Harness string `json:"harness"`
	// Models is empty if nothing was spent. One with no figures stands for spend that the agent has not reported.
	Models []messages.ModelSpend `json:"models"`
}
