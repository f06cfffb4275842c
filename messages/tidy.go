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
