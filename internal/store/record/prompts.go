package record

import "github.com/acpmux-actors/acpmux-actors/messages"

// The kinds that tell where a prompt is.
const (
	KindUserMessage    = "user_message"
	KindQueued         = "queued"
	KindDequeued       = "dequeued"
	KindQueueRemoved   = "queue_removed"
	KindQueueUpdated   = "queue_updated"
	KindQueueOrder     = "queue_order"
	KindQueuePaused    = "queue_paused"
	KindQueueResumed   = "queue_resumed"
	KindSteerRead      = "steer_read"
	KindSteerWithdrawn = "steer_withdrawn"
)

var promptKinds = []Kind{
	kind[Message](KindUserMessage, durable, Transcript, asItself),
	kind[Message](KindQueued, durable, Transcript, asQueue),
	kind[Left](KindDequeued, written, Transcript, asQueue),
	kind[Left](KindQueueRemoved, durable, Transcript, asQueue),
	kind[Message](KindQueueUpdated, durable, noGroup, asQueue),
	kind[QueueOrder](KindQueueOrder, durable, noGroup, asQueue),
	kind[QueuePaused](KindQueuePaused, durable, noGroup, asQueue),
	kind[QueueResumed](KindQueueResumed, durable, noGroup, asQueue),
	kind[SteerEnd](KindSteerRead, durable, Transcript, asQueue),
	kind[SteerEnd](KindSteerWithdrawn, durable, Transcript, asQueue),
}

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

// Left is a prompt leaving the queue. Queued counts those that still wait.
type Left struct {
	PromptID  string `json:"promptId"`
	TurnID    string `json:"turnId"`
	Queued    int    `json:"queued"`
	MaybeRead bool   `json:"maybeRead,omitzero"`
}

// QueueOrder is the queue after PromptID has moved. Next also releases that prompt, if it was held.
type QueueOrder struct {
	PromptID string   `json:"promptId"`
	Order    []string `json:"order"`
	Next     bool     `json:"next,omitzero"`
}

// SteerEnd is a steer that was read, in the turn TurnID, or withdrawn.
type SteerEnd struct {
	PromptID string `json:"promptId"`
	TurnID   string `json:"turnId"`
	// Prompt is given for a withdrawn steer, so that a client can restore it.
	Prompt []messages.Block `json:"prompt,omitempty"`
}

// QueuePaused holds the prompts that wait.
type QueuePaused struct {
	TurnID string   `json:"turnId"`
	Held   []string `json:"held"`
}

// QueueResumed releases the held prompts.
type QueueResumed struct {
	Queued int `json:"queued"`
}
