// Package purse adds up the budgets that span chats, and does no I/O.
//
// A budget that is set on a chat is a purse, on which other chats may draw. Each chat
// states its [Stake], the ledger keeps them in a [Table], and each chat gets its [Funds].
package purse

import (
	"cmp"
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Stake is a chat's part in purses. Its amounts are totals, so it may be stated any number of times.
type Stake struct {
	Name     string  `json:"name,omitzero"`
	LimitUSD float64 `json:"limitUsd,omitzero"`
	SpentUSD float64 `json:"spentUsd,omitzero"`
	// DrawsOn holds the ids of the chats whose purses it spends from, and Drew what it took from those that it has left.
	DrawsOn []string           `json:"drawsOn,omitempty"`
	Drew    map[string]float64 `json:"drew,omitempty"`
}

// Equal reports whether two stakes say the same.
func (s Stake) Equal(other Stake) bool {
	return s.Name == other.Name && s.LimitUSD == other.LimitUSD && s.SpentUSD == other.SpentUSD &&
		slices.Equal(s.DrawsOn, other.DrawsOn) && maps.Equal(s.Drew, other.Drew)
}

// Of holds the ids of the chats whose budgets a chat spends from, its own among them.
func Of(row *messages.Summary) []string {
	if row.BudgetUSD > 0 {
		return append(slices.Clone(row.DrawsOn), row.SessionID)
	}
	return row.DrawsOn
}

// Funds is what one chat cannot know by itself. It leaves out the chat's own spend, of which the chat knows more.
type Funds struct {
	// OthersUSD is what other chats have taken from its own purse, and Lent is set while any draws on that.
	OthersUSD float64
	Lent      bool
	// Shared are the purses that it draws on.
	Shared []Shared
	Day    Day
	// Priced holds the ids of the harnesses that have been seen to report a cost.
	Priced []string
}

// Shared is another chat's purse.
type Shared struct {
	ID, Name            string
	LimitUSD, OthersUSD float64
	Deleted             bool
}

// Day is the daily budget. A LimitUSD of 0 is none.
type Day struct {
	LimitUSD, SpentUSD float64
	RenewsAt           int64
	// BookedUSD is how much the chat had spent in all when SpentUSD was summed.
	BookedUSD float64
}

// Budget is the day's, for a chat that has by now spent so much in all. It is nil if there is none.
func (d Day) Budget(ownUSD float64) *messages.Budget {
	if d.LimitUSD == 0 {
		return nil
	}
	budget := budgetOf(d.LimitUSD, d.SpentUSD+max(ownUSD-d.BookedUSD, 0))
	budget.RenewsAt = d.RenewsAt
	return budget
}

// Dust is less than any model call costs, and more than sums in different orders differ by.
const Dust = 1e-9

func budgetOf(limit, spent float64) *messages.Budget {
	return &messages.Budget{LimitUSD: limit, SpentUSD: spent, Exhausted: limit-spent < Dust}
}

// Left is how much of a budget may still be spent. It is negative after an overshoot.
func Left(budget *messages.Budget) float64 { return budget.LimitUSD - budget.SpentUSD }

// Tightest is the budget of a chat that has the least left, or nil if it is under none.
func (f *Funds) Tightest(own Stake) *messages.Budget { return f.tightest(own, true) }

// An advance is so small a share of what is left that it takes more than 64 chats at work to overdraw that.
// It is never so small that an error of rounding could take it.
const advanceShare, leastAdvance = 1.0 / 64, 1e-4

// Advance is how much a chat may spend before it asks the ledger again. It is 0 if no other chat spends from its budgets.
func (f *Funds) Advance(own Stake) float64 {
	if shared := f.tightest(own, f.Lent); shared != nil {
		return max(Left(shared)*advanceShare, leastAdvance)
	}
	return 0
}

func (f *Funds) tightest(own Stake, withOwn bool) *messages.Budget {
	var budgets []*messages.Budget
	if withOwn && own.LimitUSD > 0 {
		budgets = append(budgets, budgetOf(own.LimitUSD, own.SpentUSD+f.OthersUSD))
	}
	for _, shared := range f.Shared {
		if slices.Contains(own.DrawsOn, shared.ID) {
			budget := budgetOf(shared.LimitUSD, own.SpentUSD+shared.OthersUSD)
			budget.Of, budget.Deleted = shared.Name, shared.Deleted
			budgets = append(budgets, budget)
		}
	}
	if daily := f.Day.Budget(own.SpentUSD); daily != nil {
		budgets = append(budgets, daily)
	}
	if len(budgets) == 0 {
		return nil
	}
	return slices.MinFunc(budgets, func(a, b *messages.Budget) int { return cmp.Compare(Left(a), Left(b)) })
}

// Equal reports whether two funds say the same.
func (f *Funds) Equal(other *Funds) bool {
	return f.OthersUSD == other.OthersUSD && f.Lent == other.Lent && f.Day == other.Day &&
		slices.Equal(f.Shared, other.Shared) && slices.Equal(f.Priced, other.Priced)
}

// slack is the share by which what is left may shrink before that is passed on at once.
const slack = 1.0 / 16

// Matters reports whether one who believes that so much is left must hear of the true amount at once.
// The less is left, the smaller the change that does, and running out always does.
func Matters(believed, left float64) bool {
	if believed < Dust {
		return left >= Dust
	}
	return left < Dust || left > believed+Dust || left < believed*(1-slack)
}
