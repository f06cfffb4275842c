package acp

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// countCost takes the cost in a usage_update, which is that of the whole session.
func (t *translator) countCost(cost jsonx.Raw, out *agent.Output) {
	now := jsonx.Lenient[struct {
		Amount   *float64 `json:"amount"`
		Currency string   `json:"currency"`
	}](cost)
	if now.Amount == nil || now.Currency != "USD" {
		return
	}
	was, worked := t.sessionUSD, t.turn != nil && t.turn.begun && t.opening.phase == open
	if was == nil && t.launch.Resume == "" {
		was = new(0.0)
	}
	t.sessionUSD = now.Amount
	switch {
	case t.opening.phase != open:
	case was == nil || *now.Amount < *was: // it only says where to count from
		if worked {
			t.spent(messages.Spend{Partial: true}, out)
		}
	case *now.Amount > *was || worked && !t.turn.priced:
		t.spent(messages.Spend{CostUSD: new(*now.Amount - *was)}, out)
	}
}

// countTokens takes the usage in a prompt's result, which is that turn's alone.
func (t *translator) countTokens(usage jsonx.Raw, out *agent.Output) {
	used := jsonx.Lenient[fields](usage)
	count := func(key string) *int64 { return jsonx.Lenient[*int64](used[key]) }
	spend := messages.Spend{
		InputTokens: count("inputTokens"), OutputTokens: count("outputTokens"),
		CachedReadTokens: count("cachedReadTokens"), CachedWriteTokens: count("cachedWriteTokens"),
	}
	// OpenCode gives zeros for a call that was cut off.
	if jsonx.Lenient[int64](used["inputTokens"]) == 0 && jsonx.Lenient[int64](used["outputTokens"]) == 0 {
		return
	}
	if t.turn.priced { // their cost has been counted
		spend.CostUSD = new(0.0)
	}
	t.spent(spend, out)
}

func (t *translator) spent(spend messages.Spend, out *agent.Output) {
	if t.turn != nil && spend.CostUSD != nil {
		t.turn.priced = true
	}
	out.Emit(agent.Spent{{Model: t.settings.model, Spend: spend}})
}
