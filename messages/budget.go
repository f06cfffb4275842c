package messages

// ReasonBudgetExhausted is the detail of a turn that a budget has ended, and the reason for which prompts are then refused.
const ReasonBudgetExhausted = "budget_exhausted"

// Budget is a bound on estimated cost, and how much of it has gone.
type Budget struct {
	LimitUSD  float64 `json:"limitUsd"`
	SpentUSD  float64 `json:"spentUsd"`
	Exhausted bool    `json:"exhausted,omitzero"`
	// Of names the chat that it was set on, if that is another one: the parent of a fork, or the chat whose agent made this one.
	Of string `json:"of,omitzero"`
	// Deleted is set once that chat has been. The budget can then only be replaced.
	Deleted bool `json:"deleted,omitzero"`
	// RenewsAt is set for the daily budget.
	RenewsAt int64 `json:"renewsAt,omitzero"`
}

// SetBudget bounds all that a chat has spent and will spend. An agent cannot raise or remove a budget. Result: [Summary].
type SetBudget struct {
	SessionID string  `json:"sessionId"`
	BudgetUSD float64 `json:"budgetUsd,omitzero"`
	// Remove, in place of BudgetUSD, leaves the chat with none.
	Remove bool `json:"remove,omitzero"`
}

// Method implements [Request].
func (SetBudget) Method() string { return "_acpmux/set_budget" }
