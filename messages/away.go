package messages

// LaggedAlerts is the reason of a [Lagged] that stands for alerts which a client was too slow to read.
const LaggedAlerts = "alerts_dropped"

// AwayHeld is the event of an [AwayChat] whose queue waits for a person.
const AwayHeld = "held"

// GetAway sums up the fleet for a person who comes back. Result: [Away].
type GetAway struct {
	// Since defaults to 24 hours ago.
	Since int64 `json:"since,omitzero"`
}

// Method implements [Request].
func (GetAway) Method() string { return "_acpmux/away" }

// Away has each chat in one list at most, by how it stands now. Each list has the newest first.
type Away struct {
	Since int64 `json:"since"`
	// Waiting need a person, however long ago that began.
	Waiting []AwayChat `json:"waiting"`
	// Paused go on by themselves after a reset.
	Paused   []AwayChat `json:"paused"`
	Stalled  []AwayChat `json:"stalled"`
	Failed   []AwayChat `json:"failed"`
	Finished []AwayChat `json:"finished"`
	// Working counts the other chats that are at work.
	Working int `json:"working"`
	// Omitted counts the older chats for which a list had no room. Each holds 200 at most.
	Omitted int `json:"omitted,omitzero"`
	// TotalUSD and Partial are as in a [UsageReport] with the same Since.
	TotalUSD *float64 `json:"totalUsd" tstype:"number | null,required"`
	Partial  bool     `json:"partial,omitzero"`
	// Unreachable names the hosts of the fleet whose chats are missing.
	Unreachable []string `json:"unreachable,omitempty"`
	// Outdated names those whose chats are missing because their release cannot sum them up.
	Outdated []string `json:"outdated,omitempty"`
}

// AwayChat is a chat, and why it is listed.
type AwayChat struct {
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	// Event is one of [AlertEvents], or [AwayHeld].
	Event string `json:"event"`
	Text  string `json:"text"`
	At    int64  `json:"at"`
	// CostUSD is what it has spent since then, if that is known. CostPartial is set if it has spent more, at a cost that is not.
	CostUSD     *float64 `json:"costUsd,omitzero"`
	CostPartial bool     `json:"costPartial,omitzero"`
	Unread      bool     `json:"unread,omitzero"`
	// CutOff, Limit and Budget are as in its [Summary].
	CutOff string  `json:"cutOff,omitzero"`
	Limit  *Limit  `json:"limit,omitzero"`
	Budget *Budget `json:"budget,omitzero"`
}
