package record

import "github.com/acpmux-actors/acpmux-actors/messages"

// Message is a prompt, as it is queued or given to the agent.
type Message struct {
	Text      string           `json:"text"`
	Prompt    []messages.Block `json:"prompt"`
	Client    string           `json:"client"`
	PromptID  string           `json:"promptId"`
	TurnID    string           `json:"turnId"`
	Steer     bool             `json:"steer,omitzero"`
	Images    []messages.Image `json:"images,omitempty"`
	Position  int              `json:"position,omitzero"`
	FromAgent bool             `json:"fromAgent,omitzero"`
	Held      bool             `json:"held,omitzero"`
	// MaybeRead marks a steer whose agent may have read it just before a crash.
	MaybeRead bool        `json:"maybeRead,omitzero"`
	Meta      MessageMeta `json:"_meta,omitzero"`
	// Line is its line in the list, given where that depended on which other chats there were.
	Line string `json:"line,omitzero"`
}

// MessageMeta names a prompt's sender when that is not the person.
type MessageMeta struct {
	Provenance *messages.Provenance `json:"provenance,omitzero"`
}
