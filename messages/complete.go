package messages

// What can be completed.
const (
	// CompleteCommand is for the commands that the chat's agent last listed.
	CompleteCommand = "command"
	// CompleteFile is for the files and folders in the chat's folder.
	CompleteFile = "file"
)

// Complete finds what a person may mean by a few letters, best first. It starts no agent. Result: [Completions].
type Complete struct {
	SessionID string `json:"sessionId"`
	// Kind is [CompleteCommand] or [CompleteFile].
	Kind string `json:"kind"`
	// Query has no leading / or @. An empty one reads the names anew; others may use those of the last few seconds.
	Query string `json:"query"`
	// Limit is 50 by default, and 200 at most.
	Limit int `json:"limit,omitzero"`
}

// Method implements [Request].
func (Complete) Method() string { return "_acpmux/complete" }

// Completions are the best matches of a query.
type Completions struct {
	Items []Completion `json:"items"`
	// Partial is set if the folder was too large or too slow to be searched whole.
	Partial bool `json:"partial,omitzero"`
}

// Completion is a command, or a path from the chat's folder. That of a folder ends in a slash.
type Completion struct {
	Name        string `json:"name"`
	Description string `json:"description,omitzero"`
	// Hint says what a command takes after its name.
	Hint string `json:"hint,omitzero"`
}

// IgnoreDeadLetterLogging keeps what was typed out of the actor system's log.
func (Complete) IgnoreDeadLetterLogging() {}
