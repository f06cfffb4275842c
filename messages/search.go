package messages

// Search looks through every chat of the fleet as it is drawn, ignoring case, and wakes none. Result: [Searched].
type Search struct {
	Text string `json:"text"`
	// Cwd keeps to the chats that work in that folder or below it, and Since to what was said from then on.
	Cwd   string `json:"cwd,omitzero"`
	Since int64  `json:"since,omitzero"`
	// Limit counts hits. The default is 100, and the most is [MaxHits].
	Limit int `json:"limit,omitzero"`
	// WaitMs bounds the wait for logs that no search has read yet. Nil waits for all.
	WaitMs *int64 `json:"waitMs,omitzero"`
	// Typing marks a search as one types. It ends the connection's earlier such searches, with the reason [SearchSuperseded].
	Typing bool `json:"typing,omitzero"`
}

// MaxHits bounds the limit of a [Search].
const MaxHits = 10_000

// SearchSuperseded is the reason of a search that a later one has ended.
const SearchSuperseded = "search.superseded"

// Searched lists hits, newest first. Total counts those past the limit too.
type Searched struct {
	Matches []Hit `json:"matches"`
	Total   int   `json:"total"`
	// Progress is set if WaitMs ran out. The reading goes on, and the hits are those of the chats read so far.
	Progress *Progress `json:"progress,omitzero"`
	// Unreachable names the hosts of the fleet whose chats are missing, and Outdated those whose release cannot search.
	Unreachable []string `json:"unreachable,omitempty"`
	Outdated    []string `json:"outdated,omitempty"`
	// Damaged lists the first 100 chats, by name, of which some or all could not be read.
	Damaged []DamagedChat `json:"damaged,omitempty"`
}

// DamagedChat may hold matches that a search has missed.
type DamagedChat struct {
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	Error     string `json:"error"`
}

// Hit is a row that holds the text, with its first match.
type Hit struct {
	SessionID string `json:"sessionId"`
	Name      string `json:"name"`
	Cwd       string `json:"cwd"`
	Archived  bool   `json:"archived,omitzero"`
	At        int64  `json:"at"`
	Match     `tstype:",extends"`
}

// Progress counts the bytes of log that have been read for searching.
type Progress struct {
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
}

// Method implements [Request].
func (Search) Method() string { return "_acpmux/search" }
