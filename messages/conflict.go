package messages

// Conflict forecasts that a chat's changes would not merge with another chat's or, if SessionID is empty, with its base branch.
type Conflict struct {
	SessionID string `json:"sessionId,omitzero"`
	// Name is that of the chat, or of the branch.
	Name string `json:"name"`
	// Files are the first of those in conflict, and More counts the rest.
	Files []string `json:"files"`
	More  int      `json:"more,omitzero"`
}
