package chat

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/purse"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// How long a turn may take to end by itself once a budget is exhausted.
const (
	// lastWords is for an agent whose own model call has done that, which may have been its last.
	lastWords = time.Second
	// lastTools is for one that begins no further call, so that a tool under way is not cut off for nothing.
	lastTools = 10 * time.Second
)

// The alarms of a budget do nothing but end: see [Chat.awaits].
const (
	alarmLastWords = "last_words"
	alarmHalt      = "halt"
)

// liveBudget is how far a budget has been enforced on the process.
type liveBudget struct {
	// BaseUSD is the chat's cost as the process began, and SeenUSD as it was after the last input.
	BaseUSD float64 `json:"baseUsd"`
	SeenUSD float64 `json:"seenUsd"`
	// Allowed is the bound that the process has been given, if any, and PauseUSD where it is to wait for the next.
	Allowed  *float64 `json:"allowed"`
	PauseUSD float64  `json:"pauseUsd,omitzero"`
	// Exhausted is set while a budget is. During is the turn that was open as that began, and Cancelled the last one cancelled for it.
	Exhausted bool   `json:"exhausted"`
	During    string `json:"during"`
	Cancelled string `json:"cancelled"`
	// Halted are the subagents that have been told to stop.
	Halted []string `json:"halted,omitempty"`
	// Restless is set once the process has spent in a turn that it has opened since.
	Restless bool `json:"restless"`
	// Warned is set once the person has been told that the daily budget does not count the process.
	Warned bool `json:"warned"`
}

// enforceBudget runs at the end of each input, before the next turn starts and before the agent is driven.
// The translator's allowance stops the model calls. All else here is for what that leaves running.
func (c *Chat) enforceBudget() {
	b, cost := &c.Budget, c.costUSD()
	if c.Process.Phase == absent || c.Process.Phase == starting {
		*b = liveBudget{BaseUSD: cost, SeenUSD: cost}
	}
	spent := cost > b.SeenUSD
	b.SeenUSD = cost
	if c.Source != nil || c.closing != nil {
		return
	}
	c.admit()
	c.allow()
	if c.exhausted() {
		c.halt(spent)
	} else if b.Exhausted {
		b.Exhausted, b.Halted, b.Restless = false, nil, false
	}
}

// admit refuses a new chat, or a turn, that a budget would not hold on.
func (c *Chat) admit() {
	if !c.hasPurse() || !c.knowsFunds() || c.Opening == nil && !c.unsent() {
		return
	}
	if err := c.unfundable(); err != nil {
		if c.Opening != nil {
			c.stopAgent(stopFailed)
		}
		c.failWaitingForAgent(err)
	} else if c.Process.Phase == up {
		c.opened()
	}
}

// allow gives the process its bound, which the chat's own spend does not move.
func (c *Chat) allow() {
	b, budget := &c.Budget, c.TightestBudget()
	switch spent, pause := b.SeenUSD-b.BaseUSD, c.pauseUSD(); {
	case c.Process.Phase != up:
	case budget == nil && b.Allowed != nil && c.knowsFunds():
		b.Allowed, b.PauseUSD = nil, 0
		c.tell(agent.Allow{Unbounded: true})
	case budget == nil || c.Budgeting.funds == nil && !budget.Exhausted: // until the ledger has spoken, more may have gone
	case b.Allowed == nil || purse.Matters(*b.Allowed-spent, purse.Left(budget)) ||
		pause != b.PauseUSD && (pause == 0 || purse.Matters(b.PauseUSD-spent, pause-spent)):
		b.Allowed, b.PauseUSD = new(spent+purse.Left(budget)), pause
		if budget.Exhausted {
			b.Allowed = new(0.0)
		}
		c.tell(agent.Allow{USD: *b.Allowed, PauseUSD: pause})
	}
}

// pauseUSD keeps the process within the advance. Only the ledger's answer moves it, so chats that share a budget cannot outrun each other's news.
func (c *Chat) pauseUSD() float64 {
	switch advance := c.advance(); {
	case !c.Budgeting.fresh || c.NeedsFunds() || c.exhausted():
		return c.Budget.PauseUSD
	case advance == 0:
		return 0
	default:
		return c.Budgeting.askedUSD + advance - c.Budget.BaseUSD
	}
}

// mayPay reports whether the turn's prompt may go to the agent, as far as budgets go.
func (c *Chat) mayPay() bool {
	if !c.knowsFunds() || c.exhausted() {
		return false
	}
	if c.TightestBudget() != nil && !c.metered() && !c.Budget.Warned {
		c.Budget.Warned = true
		c.note("The daily budget does not count what %s spends, since that agent has reported no cost", c.Row.Harness)
	}
	return true
}

// halt stops all that could spend more. spent is set if the input has told of a model call.
func (c *Chat) halt(spent bool) {
	if b := &c.Budget; !b.Exhausted {
		b.Exhausted, b.During = true, c.turnID()
		if c.Turn.WithAgent && c.Agent.Meters {
			c.setAlarm(alarmLastWords, "", lastTools)
		} else if c.Turn.WithAgent && spent {
			c.setAlarm(alarmLastWords, "", lastWords)
		}
	} else if last := c.Row.LastTurn; spent && last != nil && len(c.Subagents) == 0 {
		b.Restless = b.Restless || cmp.Or(c.turnID(), last.TurnID) != b.During
	}
	busy := spent || len(c.Subagents) > 0 || c.nextWaiting() >= 0 || c.KeepsTimers()
	c.haltTurn()
	if c.Row.Turn == nil {
		if busy && !c.Budgeting.Reached {
			c.log(record.KindBudgetReached, record.BudgetReached{Text: c.overBudget().Message, Budget: *c.TightestBudget()})
		}
		c.holdQueue("")
	}
	if c.Process.Phase == up {
		c.haltBackground()
	}
}

func (c *Chat) haltTurn() {
	switch open := c.Row.Turn; {
	case open == nil:
	case !c.Turn.WithAgent:
		if c.knowsFunds() {
			c.failTurn(c.overBudget(), sourceDaemon, messages.ReasonBudgetExhausted)
		}
	case !c.Cancelling && (!c.awaits(alarmLastWords) || len(c.Pending) > 0):
		c.Budget.Cancelled = open.TurnID
		c.cancel()
	}
}

// haltBackground stops the subagents, and then the process if that could still set itself going.
func (c *Chat) haltBackground() {
	b := &c.Budget
	for _, id := range slices.Sorted(maps.Keys(c.Subagents)) {
		// A turn's own subagents end with it, and the turn would go on after them.
		if sub := c.Subagents[id]; !slices.Contains(b.Halted, id) && sub.Parent == nil && (sub.IsWorkflow || c.Row.Turn == nil) {
			b.Halted = append(b.Halted, id)
			c.tell(agent.StopSubagent{Key: c.newID(), ID: id})
			c.setAlarm(alarmHalt, "", c.Rules.CancelTimeout)
		}
	}
	deaf := len(c.Subagents) > 0 && !c.awaits(alarmHalt)
	if !c.working() && len(c.Unconfirmed) == 0 && (deaf || len(c.Subagents) == 0 && (b.Restless || c.Row.Timers > 0)) {
		c.stopAgent(messages.ReasonBudgetExhausted)
	}
}

// awaits reports whether an alarm is set. Once it has rung, the end of that input finds it gone.
func (c *Chat) awaits(kind string) bool {
	return slices.ContainsFunc(c.Deadlines, func(d deadline) bool { return d.Kind == kind })
}

// endedByBudget closes the turn if it is a budget that has ended it, and reports whether it did.
func (c *Chat) endedByBudget(ended agent.TurnEnded) bool {
	if c.awaits(alarmLastWords) {
		c.setAlarm(alarmLastWords, "", 0)
	}
	cut := c.Budget.Cancelled == c.turnID() && (ended.StopReason == stopCancelled || ended.Err != nil)
	if !cut && !ended.OverAllowance {
		return false
	}
	raised := rpcerr.Refused(messages.ReasonBudgetExhausted, "a budget has ended this turn, and has since been raised; go on with `resume NAME`")
	c.failTurn(cmp.Or(c.overBudget(), raised), sourceDaemon, messages.ReasonBudgetExhausted)
	return true
}
