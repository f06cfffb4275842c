package mail

import (
	"github.com/acpmux-actors/acpmux-actors/internal/chat/alert"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Scene tells the notifier how a chat stands.
type Scene struct {
	Quiet
	alert.Scene
}

// Asleep gives a new notifier the rows of the chats that have had a turn and will send it no scene.
type Asleep struct {
	Quiet
	Rows []messages.Summary
}

// GetAftermath is a [Call]'s request to the notifier, and its result an [alert.Aftermath].
type GetAftermath struct{}
