package session

import (
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// funding is what the chat has heard of its budgets.
type funding struct{}

// askFunds asks the ledger about the chat's budgets, once it has woken and whenever that is replaced.
func (s *session) askFunds() {}

// tellBudget passes on a change of budget among records that clients may now hear of.
func (s *session) tellBudget([]messages.Record) {}

func (s *session) funded(*mail.Funded) {}

// awaitsFunds reports whether a call has been put off until the ledger has answered.
func (s *session) awaitsFunds(*mail.Call) bool { return false }
