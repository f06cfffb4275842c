package record

// The kinds that tell of agents' messages which wait for the person.
const (
	KindMessagesHeld     = "messages_held"
	KindMessagesReleased = "messages_released"
	KindStoppedBy        = "stopped_by"
)

var heldKinds = []Kind{
	kind[MessagesHeld](KindMessagesHeld, written, Transcript, asQueue),
	kind[MessagesReleased](KindMessagesReleased, durable, noGroup, asQueue),
	kind[StoppedBy](KindStoppedBy, written, noGroup, unheard),
}

// MessagesHeld comes before the first message that is held for a reason, such as [messages.HeldForLoop].
type MessagesHeld struct {
	For string `json:"for"`
	// Exchanges is the length of a loop.
	Exchanges int `json:"exchanges,omitzero"`
}

// MessagesReleased lets them run. What is held for another reason stays so.
type MessagesReleased struct{}

// StoppedBy says who has stopped the chat, from here on. Where there is none, it was the person.
type StoppedBy struct {
	// ChatID is empty for the person.
	ChatID string `json:"chatId"`
}
