package messages

// QueuedPrompt is a prompt that waits for its turn.
type QueuedPrompt struct {
	PromptID string `json:"promptId"`
	TurnID   string `json:"turnId"`
	Client   string `json:"client"`
	// Prompt is the first 200 characters.
	Prompt   string `json:"prompt"`
	QueuedAt int64  `json:"queuedAt"`
	// Held prompts do not run until the queue is resumed.
	Held      bool    `json:"held"`
	Images    []Image `json:"images"`
	FromAgent bool    `json:"fromAgent"`
}

// Image names an image of a prompt. See [GetBlob].
type Image struct {
	ID       string `json:"id"`
	MimeType string `json:"mimeType"`
	Name     string `json:"name,omitzero"`
}

// The operations of [EditQueue].
const (
	OpResume = "resume" // release the held prompts
)

// EditQueue changes what waits in a chat. Result: [QueueEdited].
type EditQueue struct {
	SessionID string `json:"sessionId"`
	Op        string `json:"op"`
	PromptID  string `json:"promptId,omitzero"`
}

// QueueEdited reports an edit. OK is false when there was nothing left to edit.
type QueueEdited struct {
	SessionID string `json:"sessionId"`
	PromptID  string `json:"promptId"`
	Op        string `json:"op"`
	OK        bool   `json:"ok"`
}

// RemoveQueued takes a prompt out of the queue. Result: [QueueRemoved].
type RemoveQueued struct {
	SessionID string `json:"sessionId"`
	PromptID  string `json:"promptId"`
}

// QueueRemoved reports a removal. Removed is false once the prompt has started.
type QueueRemoved struct {
	SessionID string `json:"sessionId"`
	PromptID  string `json:"promptId"`
	Removed   bool   `json:"removed"`
}
