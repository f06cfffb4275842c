package messages

// PromptRow is a prompt, split by who said what.
type PromptRow struct {
	PromptID string  `json:"promptId"`
	Parts    []Part  `json:"parts"`
	Images   []Image `json:"images,omitempty"`
	// Files are the names of its other attachments.
	Files []string `json:"files,omitempty"`
	// Steer is "unread" or "read" for a steer. The row of one that is withdrawn or queued again is removed.
	Steer string `json:"steer,omitzero"`
	// WaitsOn is never set: who sent a prompt is settled when it is logged.
	WaitsOn string `json:"waitsOn,omitzero"`
}

// Part is a share of a prompt. Kind is "person", "agent" or "notice".
type Part struct {
	Kind string `json:"kind"`
	From string `json:"from,omitzero"`
	Body string `json:"body"`
	// Signed is how the message named its own sender, if that is not From: "lint-bot", or "lint-bot → docs".
	Signed string `json:"signed,omitzero"`
	// Result is set for the result of a helper's turn: [TurnCompleted], [TurnCancelled] or [TurnFailed].
	Result string `json:"result,omitzero"`
	// FromID is the sending chat, which may be gone by now, and Markdown an agent's Body.
	FromID   string `json:"fromId,omitzero"`
	Markdown []Node `json:"markdown,omitempty"`
}
