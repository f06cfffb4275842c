package chat

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/store/spend"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// modelLength bounds a model's name, in characters.
const modelLength = 200

// Spending is what the chat's records say of its spend, beyond its row.
type Spending struct {
	// First is the seq of the chat's first record of spend. Those before it are a parent's.
	First int64 `json:"first,omitzero"`
	// Serial is that of the last.
	Serial int64 `json:"serial,omitzero"`
	// Turn sums those of the open turn, of which the last is from the harness Reporter.
	Turn     messages.Spend `json:"turn,omitzero"`
	Reporter string         `json:"reporter,omitzero"`
	// Left is the harness that the last failover has left.
	Left string `json:"left,omitzero"`
}

// LastSpent is the serial of the chat's last record of spend, or 0. A copy of another chat's log has none.
func (c *Chat) LastSpent() int64 {
	if c.Row.SessionID != c.id {
		return 0
	}
	return c.Spending.Serial
}

func (c *Chat) spent(report agent.Spent) {
	spent := record.Spent{Serial: max(c.now(), c.Spending.Serial+1), Harness: c.Row.Harness}
	if c.Process.Replaced {
		spent.Harness = c.Spending.Left
	}
	if c.Row.Turn != nil {
		spent.TurnID = c.Row.Turn.TurnID
	} else if len(report) == 0 {
		return
	}
	for _, m := range report {
		spent.Models = append(spent.Models, messages.ModelSpend{Model: clip(m.Model, modelLength), Spend: spend.Believed(m.Spend)})
	}
	c.log(record.KindSpent, spent)
}

// unreported stands for what the agent may have spent beyond its reports.
func unreported() agent.Spent { return agent.Spent{{Spend: spend.Unknown()}} }

// spentUnknown is called for a turn that an earlier life has left open. A log with no sign that its spend was kept gets no record of it.
func (c *Chat) spentUnknown() {
	if c.Agent.Meters || c.Spending.Serial > 0 {
		c.spent(unreported())
	}
}

// spendUnreported is called as the agent ends a turn, or one try of it.
func (c *Chat) spendUnreported() {
	if c.Turn.WithAgent && c.Source == nil && c.Spending.Reporter != c.Row.Harness {
		c.spent(unreported())
	}
}

// spendCutOff is called as the process ends, and takes with it what the calls in flight have cost.
func (c *Chat) spendCutOff() {
	if c.Process.Phase != absent && (c.Turn.WithAgent || len(c.Subagents) > 0) {
		c.spent(unreported())
	}
}

// closeSpend is called as a turn closes, before its result is logged. It returns all that the turn has spent, or nil if none of that is known.
func (c *Chat) closeSpend() *messages.Spend {
	switch turn := c.Spending.Turn; {
	case c.Source != nil || turn == spend.Unknown():
		return nil
	case turn != messages.Spend{}:
		return &turn
	case c.Turn.WithAgent && c.Spending.Reporter == "":
		return nil
	default: // it reached no model
		return new(spend.Nothing())
	}
}

func (s *State) applySpend(seq int64, payload any) {
	spending, row := &s.Spending, &s.Row
	switch p := payload.(type) {
	case record.Spent:
		spending.First, spending.Serial = cmp.Or(spending.First, seq), p.Serial
		var sum messages.Spend
		for _, m := range p.Models {
			sum = spend.Sum(sum, m.Spend)
		}
		total := spend.Sum(messages.Spend{CostUSD: row.CostUSD, Partial: row.CostPartial}, sum)
		row.CostUSD, row.CostPartial = total.CostUSD, total.Partial
		if p.TurnID != "" {
			spending.Turn, spending.Reporter = spend.Sum(spending.Turn, sum), p.Harness
		}
	case record.Failover:
		spending.Left = p.From
	case record.TurnResult:
		spending.Turn, spending.Reporter = messages.Spend{}, ""
		// The turns of a log from before spend was kept have no record of it.
		row.CostPartial = row.CostPartial || p.Spend == nil && s.Source == nil
	}
}
