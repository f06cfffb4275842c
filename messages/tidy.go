package messages

// SetArchived hides a chat from lists, or brings it back, as any new prompt or turn also does. Result: [Summary].
type SetArchived struct {
	SessionID string `json:"sessionId"`
	Archived  bool   `json:"archived"`
}

// Method implements [Request].
func (SetArchived) Method() string { return "_acpmux/set_archived" }

// ReasonBusy refuses to archive a chat that works or waits.
const ReasonBusy = "archive.busy"

// SetTags changes a chat's tags. Clear and Remove come before Add. Result: [Summary].
type SetTags struct {
	SessionID string   `json:"sessionId"`
	Add       []string `json:"add,omitempty"`
	Remove    []string `json:"remove,omitempty"`
	Clear     bool     `json:"clear,omitzero"`
}

// Method implements [Request].
func (SetTags) Method() string { return "_acpmux/set_tags" }

// MaxTags is how many tags a chat may have.
const MaxTags = 64

// Prune deletes a chat as [Kill] does, unless it works, waits, has changes in its worktree that have not landed,
// or has been active since a time. Result: [Killed].
type Prune struct {
	SessionID string `json:"sessionId"`
	// IdleSince is the latest UpdatedAt that it may have.
	IdleSince int64 `json:"idleSince"`
	// DryRun only decides. The result is then not Purged.
	DryRun bool `json:"dryRun,omitzero"`
}

// Method implements [Request].
func (Prune) Method() string { return "_acpmux/prune" }

// ReasonSpared refuses a [Prune]. Its Data has "why", in words that follow the chat's name, and "busy", which is true if it works or waits.
const ReasonSpared = "prune.spared"
