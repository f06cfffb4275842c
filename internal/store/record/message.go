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
	// HeldFor is set if it is held as an agent's, and Exchanges is as in a [messages.Summary], with this message last.
	HeldFor   string  `json:"heldFor,omitzero"`
	Exchanges []int64 `json:"exchanges,omitempty"`
	// Awaited is set if the chat that sent it waits for the reply.
	Awaited bool `json:"awaited,omitzero"`
	// Result is set if it tells a lead how a turn of its helper ended.
	Result *Result `json:"result,omitzero"`
	// MaybeRead marks a steer whose agent may have read it just before a crash.
	MaybeRead bool        `json:"maybeRead,omitzero"`
	Meta      MessageMeta `json:"_meta,omitzero"`
	// Senders maps each name that was taken for a sender's to the id of that chat, or to "" if none was listed.
	// It is empty if a name in the text was taken for the person's own words.
	Senders map[string]string `json:"senders,omitzero"`
	// Line is its line in the list. Logs from before Senders give it where a listed chat was taken for the sender.
	Line string `json:"line,omitzero"`
}

// MessageMeta names a prompt's sender when that is not the person.
type MessageMeta struct {
	Provenance *messages.Provenance `json:"provenance,omitzero"`
}
