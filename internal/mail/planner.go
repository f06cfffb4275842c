package mail

import "github.com/acpmux-actors/acpmux-actors/internal/chat/quota"

// Planned is the planner's word to a chat.
type Planned struct {
	Quiet
	quota.Verdict
}
