package record

import "github.com/acpmux-actors/acpmux-actors/messages"

// The kinds that tell of budgets.
const (
	KindBudget        = "budget"
	KindBudgetReached = "budget_reached"
)

var budgetKinds = []Kind{
	kind[Budget](KindBudget, durable, Transcript, asItself),
	kind[BudgetReached](KindBudgetReached, written, Transcript, asItself),
}

// Budget is a change of the chat's own budget. A BudgetUSD of 0 is none.
type Budget struct {
	BudgetUSD float64 `json:"budgetUsd"`
	// Alone says that from here on it draws on no other chat's.
	Alone bool `json:"alone,omitzero"`
}

// BudgetReached says that a budget has stopped the chat, where no turn has failed to say so.
type BudgetReached struct {
	Text   string          `json:"text"`
	Budget messages.Budget `json:"budget"`
}
