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
	KindQueueEditing   = "queue_editing"
	KindQueueRestored  = "queue_restored"
	KindSteerHurried   = "steer_hurried"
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
	kind[QueueEditing](KindQueueEditing, written, noGroup, asQueue),
	kind[QueueRestored](KindQueueRestored, written, noGroup, unheard),
	kind[Hurry](KindSteerHurried, written, noGroup, unheard),
	kind[SteerEnd](KindSteerRead, durable, Transcript, asQueue),
	kind[SteerEnd](KindSteerWithdrawn, durable, Transcript, asQueue),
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

// QueueEditing says whether the queue waits for someone who edits a prompt.
type QueueEditing struct {
	PromptID string `json:"promptId"`
	Editing  bool   `json:"editing"`
}

// QueueRestored says that a removed prompt is queued again, under the id As.
type QueueRestored struct {
	PromptID string `json:"promptId"`
	As       string `json:"as"`
}

// Hurry says that the agent is asked to read a steer at once or, with Waits, why it will not.
type Hurry struct {
	PromptID string `json:"promptId"`
	Waits    string `json:"waits,omitzero"`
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
