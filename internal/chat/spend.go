package chat

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Spending is what the chat's records say of its spend, beyond its row.
type Spending struct{}

func (c *Chat) spent(agent.Spent) {}

// closeSpend is called as a turn closes, before its result is logged. It returns all that the turn has spent.
func (c *Chat) closeSpend() *messages.Spend { return nil }

func (s *State) applySpend(_, _ int64, _ any) {}
