package chat

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Budgeting is what the chat's records say of its budgets, beyond its row.
type Budgeting struct{}

// liveBudget is how far a budget has been enforced on the process.
type liveBudget struct{}

// overBudget is the refusal of new work while a budget is exhausted, or nil.
func (c *Chat) overBudget() *messages.Error { return nil }

// enforceBudget runs at the end of each input, before the next turn starts and before the agent is driven.
func (c *Chat) enforceBudget() {}

// mayPay reports whether the turn's prompt may go to the agent, as far as budgets go.
func (c *Chat) mayPay() bool { return true }

// endedByBudget closes the turn if it is a budget that has ended it, and reports whether it did.
func (c *Chat) endedByBudget(agent.TurnEnded) bool { return false }

// mayFallBack reports whether the chat's budgets would hold on its fallback.
func (c *Chat) mayFallBack() bool { return true }

func (c *Chat) setBudget(from Ticket, _ Caller, _ *messages.SetBudget) { c.reply(from, c.Summary()) }

func (s *State) applyBudget(any) {}
