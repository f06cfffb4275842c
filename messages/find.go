package messages

// Find searches the whole chat as it is drawn, ignoring case. Result: [Found].
type Find struct {
	SessionID string `json:"sessionId"`
	Text      string `json:"text"`
	// Limit counts matches. The default is 1000.
	Limit int `json:"limit,omitzero"`
}

// Method implements [Request].
func (Find) Method() string { return "_acpmux/find" }

// Found lists matches in order. Total counts those past the limit too.
type Found struct {
	Matches []Match `json:"matches"`
	Total   int     `json:"total"`
}

// Match is one place in the row Seq, with the text around it. Nth counts the earlier matches in that row.
type Match struct {
	Seq    int64  `json:"seq"`
	Kind   string `json:"kind"`
	Nth    int    `json:"nth"`
	Before string `json:"before"`
	Text   string `json:"text"`
	After  string `json:"after"`
}
