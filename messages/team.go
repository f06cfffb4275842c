package messages

// ListHelpers asks for the chats below a lead: its helpers, theirs, and those that are being made. Result: [HelperList].
type ListHelpers struct {
	// LeadID is the lead's name or id. The id of a deleted one still finds its helpers.
	LeadID string `json:"leadId"`
	// Host asks that member of the fleet for its own chats, of which the list here is a moment behind. LeadID is then as host/id.
	Host string `json:"host,omitzero"`
}

// Method implements [Request].
func (ListHelpers) Method() string { return "_acpmux/helpers" }

// HelperList has the upper levels first.
type HelperList struct {
	Helpers []Helper `json:"helpers"`
}

// Helper is a chat below a lead. Level is 1 for that lead's own, and Status is empty for one that is being made.
type Helper struct {
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	Level     int    `json:"level"`
	Status    Status `json:"status"`
}

// Why a helper is not made, and why a [Kill] of a tree fails.
const (
	ReasonTeamFull    = "team.full"
	ReasonTeamTooDeep = "team.too_deep"
	ReasonLeadStopped = "team.lead_stopped"
	// ReasonTreeRemains has the [Killed] of the whole tree as "killed" in its Data.
	ReasonTreeRemains = "team.remains"
)
