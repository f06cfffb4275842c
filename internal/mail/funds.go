package mail

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/purse"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Staked is a chat's word to the ledger on its budgets. From then on, until it sleeps, it hears of each change with a [Funded].
type Staked struct {
	Quiet
	From  *actor.PID
	ID    string
	Stake purse.Stake
	// Unsure is set in place of Stake by a chat that cannot read its log.
	Unsure bool
	// Question is raised to get an answer at once.
	Question uint64
}

// Funded is the ledger's word to a chat on the budgets that it spends from.
type Funded struct {
	Quiet
	Funds *purse.Funds
	// Question is the last that the ledger had heard, and Kept the chat's stake as far as the ledger has stored it.
	Question uint64
	Kept     purse.Stake
}

// Budgets gives the router the budget of each sleeping chat that has to do with a purse, by id. It is nil for a chat under none.
type Budgets struct {
	Quiet
	ByChat map[string]*messages.Budget
}
