package mail

import "github.com/acpmux-actors/acpmux-actors/internal/chat/alert"

// Scene tells the notifier how a chat stands.
type Scene struct {
	Quiet
	alert.Scene
}
