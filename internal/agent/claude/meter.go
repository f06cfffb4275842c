package claude

import (
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// tally is Claude Code's running total for one model.
type tally struct {
	USD        float64 `json:"costUSD"`
	Input      int64   `json:"inputTokens"`
	Output     int64   `json:"outputTokens"`
	CacheRead  int64   `json:"cacheReadInputTokens"`
	CacheWrite int64   `json:"cacheCreationInputTokens"`
}

// meter turns running totals into increments. Totals only grow until a /clear, so a late reading adds nothing.
type meter struct {
	counted map[string]tally
	// clears counts the times that the totals went back to zero.
	clears int
	// usd is the sum of all that was reported.
	usd float64
}

func (m *meter) advance(totals map[string]tally) (spent agent.Spent) {
	for _, model := range slices.Sorted(maps.Keys(totals)) {
		was, now := m.counted[model], totals[model]
		if now == was || now.USD < was.USD || now.Input < was.Input || now.Output < was.Output {
			continue
		}
		m.counted[model] = now
		spent = append(spent, messages.ModelSpend{Model: model, Spend: messages.Spend{
			CostUSD: new(now.USD - was.USD), InputTokens: new(now.Input - was.Input), OutputTokens: new(now.Output - was.Output),
			CachedReadTokens: new(now.CacheRead - was.CacheRead), CachedWriteTokens: new(now.CacheWrite - was.CacheWrite),
		}})
	}
	return spent
}

func (m *meter) clear() {
	clear(m.counted)
	m.clears++
}

func (t *translator) count(totals map[string]tally, out *agent.Output) {
	spent := t.meter.advance(totals)
	for _, model := range spent {
		t.meter.usd += *model.CostUSD
	}
	if len(spent) > 0 {
		out.Emit(spent)
	}
}

func usageRequest() jsonx.Object { return jsonx.Object{"subtype": "get_usage", "skip_behaviors": true} }

func totalsIn(r reply) map[string]tally {
	return lenient[struct {
		Session struct {
			Models map[string]tally `json:"model_usage"`
		} `json:"session"`
	}](r.Response).Session.Models
}

// onBaseline takes the totals that a resumed conversation brings along, which earlier processes have spent.
func (t *translator) onBaseline(r reply, _ *agent.Output) { t.meter.advance(totalsIn(r)) }

func (t *translator) readMeter(out *agent.Output) {
	clears := t.meter.clears
	t.request(usageRequest(), func(r reply, out *agent.Output) {
		if clears == t.meter.clears {
			t.count(totalsIn(r), out)
		}
	}, out)
}

func (t *translator) onCleared(f *struct{}, out *agent.Output) {
	t.meter.clear()
	t.onReset(f, out)
}
