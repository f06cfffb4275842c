package chat

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/purse"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxPurses bounds the budgets of other chats that one draws on.
const maxPurses = 32

// Budgeting is what the chat's records say of its budgets, beyond its row.
type Budgeting struct {
	// Drew is what it took from the purses that it has left, by their chats' ids. It is replaced and never changed.
	Drew map[string]float64 `json:"drew,omitempty"`
	// Reached is set from the news that a budget has stopped the chat until it has been given more work.
	Reached bool `json:"reached,omitzero"`

	// funds are the ledger's latest word, which is no part of a checkpoint. fresh is set unless a later one is awaited.
	funds *purse.Funds
	fresh bool
	// turnID is the turn that was open when the ledger was asked, and askedUSD what the chat had spent by then.
	turnID   string
	askedUSD float64
}

// IsZero leaves it out of the checkpoint of a chat that has had no budget.
func (b Budgeting) IsZero() bool { return b.Drew == nil && !b.Reached }

// BudgetRules are what the config says about a chat's budgets.
type BudgetRules struct {
	// Daily is set if there may be a daily budget. The ledger knows.
	Daily bool
	// Meters and FallbackMeters are set for a harness of a kind that always reports cost.
	Meters, FallbackMeters bool
}

// Stake is the chat's part in purses, for the ledger. It is zero for a chat that has none.
func (s *State) Stake() purse.Stake {
	if !s.hasPurse() && s.Budgeting.Drew == nil {
		return purse.Stake{}
	}
	return s.stake()
}

func (s *State) stake() purse.Stake {
	return purse.Stake{Name: s.Row.Name, LimitUSD: s.Row.BudgetUSD, SpentUSD: s.costUSD(), DrawsOn: s.Row.DrawsOn, Drew: s.Budgeting.Drew}
}

func (s *State) costUSD() float64 {
	if s.Row.CostUSD == nil {
		return 0
	}
	return *s.Row.CostUSD
}

func (s *State) hasPurse() bool { return s.Row.BudgetUSD > 0 || len(s.Row.DrawsOn) > 0 }

// Budgeted reports whether a budget may apply. Only such a chat ever waits for the ledger.
// A daily budget that has left the config applies until the ledger says so.
func (c *Chat) Budgeted() bool {
	funds := c.Budgeting.funds
	return c.hasPurse() || c.Rules.Budget.Daily || funds != nil && funds.Day.LimitUSD > 0
}

// ExpectFunds says that the ledger has been asked. No prompt goes to the agent until [Chat.Funded].
func (c *Chat) ExpectFunds() {
	b := &c.Budgeting
	b.fresh, b.turnID, b.askedUSD = false, c.turnID(), c.costUSD()
}

// NeedsFunds reports whether, since the ledger was asked, a turn has begun or half of the advance has gone.
func (c *Chat) NeedsFunds() bool {
	advance := c.advance()
	return c.Budgeted() && c.unsent() && c.Budgeting.turnID != c.turnID() || advance > 0 && c.costUSD()-c.Budgeting.askedUSD >= advance/2
}

func (s *State) advance() float64 {
	if s.Budgeting.funds == nil {
		return 0
	}
	return s.Budgeting.funds.Advance(s.stake())
}

// Funded takes the ledger's answer to the last question, or its news since.
func (c *Chat) Funded(funds *purse.Funds) Step {
	c.Budgeting.funds, c.Budgeting.fresh = funds, true
	return c.finish()
}

func (c *Chat) knowsFunds() bool { return !c.Budgeted() || c.Budgeting.fresh && !c.NeedsFunds() }

func (s *State) turnID() string {
	if s.Row.Turn == nil {
		return ""
	}
	return s.Row.Turn.TurnID
}

// TightestBudget is the one with the least left, as far as is known, or nil.
func (s *State) TightestBudget() *messages.Budget {
	funds := s.Budgeting.funds
	if funds == nil {
		funds = &purse.Funds{}
	}
	return funds.Tightest(s.stake())
}

func (s *State) exhausted() bool {
	budget := s.TightestBudget()
	return budget != nil && budget.Exhausted
}

// overBudget is the refusal of new work while a budget is exhausted, or nil.
func (c *Chat) overBudget() *messages.Error {
	if !c.exhausted() {
		return nil
	}
	const how = "`session set NAME budget=USD`" // the chat has another name on another host, or after a rename
	budget := c.TightestBudget()
	which, remedy := "the budget", "raise it with "+how
	switch {
	case budget.RenewsAt != 0:
		which = "the daily budget"
		remedy = fmt.Sprintf("it renews in %s, or raise dailyBudgetUsd in config.json", hoursAndMinutes(budget.RenewsAt-c.now()))
	case budget.Deleted:
		which = "the budget of the deleted chat " + budget.Of
		remedy = "give this chat its own with " + how
	case budget.Of != "":
		which = "the budget that this chat shares with " + budget.Of
		remedy = "raise it there, or give this chat its own, with " + how
	}
	return rpcerr.With(rpcerr.Refused(messages.ReasonBudgetExhausted, "%s is spent: an estimated %s of %s; %s",
		which, transcript.Dollars(budget.SpentUSD), transcript.Dollars(budget.LimitUSD), remedy), jsonx.Object{"budget": budget})
}

func hoursAndMinutes(ms int64) string {
	minutes := max(ms/time.Minute.Milliseconds(), 1)
	return fmt.Sprintf("%dh%02dm", minutes/60, minutes%60)
}

// metered reports whether the chat's agent says what it spends.
func (c *Chat) metered() bool {
	if c.Process.Phase == up && (c.Agent.Meters || c.Rules.Budget.Meters) { // one that should may be too old, or its keeper
		return c.Agent.Meters
	}
	return c.Rules.Budget.Meters || c.priced(c.Row.Harness)
}

func (s *State) priced(harness string) bool {
	return s.Budgeting.funds != nil && slices.Contains(s.Budgeting.funds.Priced, harness)
}

func (c *Chat) unmetered() *messages.Error {
	cause := "has never reported what its model calls cost"
	if c.Rules.Budget.Meters {
		cause = "does not report what its model calls cost in the process that runs now, which may be too old"
	}
	return rpcerr.Refused("budget_unsupported", "a budget would not hold on this chat: the agent %s %s", c.Row.Harness, cause)
}

// mayFallBack reports whether the chat's budgets would hold on its fallback.
func (c *Chat) mayFallBack() bool {
	to := c.Rules.Fallback.Harness
	if c.hasPurse() && !c.Rules.Budget.FallbackMeters && !c.priced(to) {
		c.note("The chat stays on %s, since its budget would not hold on the fallback %s, which reports no cost", c.Row.Harness, to)
		return false
	}
	return true
}

// setBudget lets an agent only add to the bounds that a chat is under. The person's word replaces them.
func (c *Chat) setBudget(from Ticket, caller Caller, r *messages.SetBudget) {
	change := record.Budget{BudgetUSD: r.BudgetUSD, Alone: caller.Chat == nil && len(c.Row.DrawsOn) > 0}
	switch own := c.Row.BudgetUSD; {
	case caller.Chat != nil && (r.Remove || own > 0 && r.BudgetUSD > own):
		c.refuse(from, personRequired("raise or remove a budget"))
		return
	case !r.Remove && !c.metered():
		c.refuse(from, c.unmetered())
		return
	case change != record.Budget{BudgetUSD: own}:
		c.log(record.KindBudget, change)
	}
	c.enforceBudget()
	c.reply(from, c.Summary())
}

// fund says which purses a new chat draws on: those that it has inherited, unless the person gives it its own, and its maker's.
func fund(caller Caller, created *record.Created) {
	switch {
	case caller.Chat != nil:
		created.DrawsOn = slices.Compact(slices.Sorted(slices.Values(slices.Concat(created.DrawsOn, purse.Of(caller.Chat)))))
		created.DrawsOn = slices.DeleteFunc(created.DrawsOn, func(id string) bool { return id == created.SessionID })
	case created.BudgetUSD > 0:
		created.DrawsOn = nil
	}
}

// MayMakeAfar refuses a chat on another host to an agent under a budget, which would not hold there.
func (c Caller) MayMakeAfar(request any) *messages.Error {
	switch request.(type) {
	case *messages.NewChat, *messages.Fork:
		if c.Chat != nil && len(purse.Of(c.Chat)) > 0 {
			return personRequired("make a chat on another host, where the caller's budget would not hold")
		}
	}
	return nil
}

// unfundable says why a chat that is being made cannot be under its budgets, if so.
func (c *Chat) unfundable() *messages.Error {
	switch {
	case len(c.Row.DrawsOn) > maxPurses:
		return rpcerr.Refused("too_many_budgets", "a chat may draw on the budgets of %d others, and this one would on %d", maxPurses, len(c.Row.DrawsOn))
	case c.hasPurse() && !c.metered():
		return c.unmetered()
	}
	return nil
}

func (s *State) applyBudget(payload any) {
	b := &s.Budgeting
	switch p := payload.(type) {
	case record.Budget:
		s.Row.BudgetUSD = p.BudgetUSD
		if p.Alone {
			drew := map[string]float64{}
			maps.Copy(drew, b.Drew)
			for _, id := range s.Row.DrawsOn {
				drew[id] = s.costUSD()
			}
			s.Row.DrawsOn, b.Drew = nil, drew
		}
	case record.BudgetReached:
		b.Reached = true
	case record.TurnResult:
		b.Reached = p.Detail == messages.ReasonBudgetExhausted
	}
}
