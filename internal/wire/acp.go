package wire

// ACP's own requests that the Go API has better forms of.
type (
	// Authenticate has nothing to do: the connection itself is the proof.
	Authenticate struct{}
	// Load attaches to a chat and replays its updates.
	Load struct {
		SessionID string `json:"sessionId"`
	}
	// Resume is [Load] under another name.
	Resume Load
	// Close stops a chat's agent.
	Close Load
	// Delete purges a chat.
	Delete Load
	// List pages through the chats.
	List struct {
		Cwd    string `json:"cwd"`
		Cursor string `json:"cursor"`
	}
)

// Method implements [messages.Request].
func (Authenticate) Method() string { return "authenticate" }

// Method implements [messages.Request].
func (Load) Method() string { return "session/load" }

// Method implements [messages.Request].
func (Resume) Method() string { return "session/resume" }

// Method implements [messages.Request].
func (Close) Method() string { return "session/close" }

// Method implements [messages.Request].
func (Delete) Method() string { return "session/delete" }

// Method implements [messages.Request].
func (List) Method() string { return "session/list" }
