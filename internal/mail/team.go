package mail

import "github.com/acpmux-actors/acpmux-actors/internal/chat/team"

// Rein tells a helper that it has more rights than its lead, or is outside a budget of that.
type Rein struct {
	Quiet
	Leash team.Leash
}
