package claude

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// tally is a running total for one model.
type tally struct {
	USD        float64 `json:"costUSD"`
	Input      int64   `json:"inputTokens"`
	Output     int64   `json:"outputTokens"`
	CacheRead  int64   `json:"cacheReadInputTokens"`
	CacheWrite int64   `json:"cacheCreationInputTokens"`
}

func (a tally) minus(b tally) tally {
	return tally{a.USD - b.USD, a.Input - b.Input, a.Output - b.Output, a.CacheRead - b.CacheRead, a.CacheWrite - b.CacheWrite}
}

// negative and positive go by tokens, since a difference of costs is not exact.
func (a tally) negative() bool { return min(a.Input, a.Output, a.CacheRead, a.CacheWrite) < 0 }
func (a tally) positive() bool {
	return !a.negative() && max(a.Input, a.Output, a.CacheRead, a.CacheWrite) > 0
}

// totals are by model. Claude Code's take in subagents, workflows, compactions and calls that were cut off.
type totals map[string]tally

// meter turns running totals into increments, so that nothing counts twice, however often it is read.
type meter struct {
	// counted is the part of the totals that has been reported, by this process or by earlier ones.
	counted totals
	// usd is the sum of what this process has reported.
	usd float64
	// resumed is set until the first result of a process that may have come with totals.
	// inherited is its first reading, which stands for those meanwhile.
	resumed   bool
	inherited totals
	// cleared is set from a /clear until its result. Only newer releases then go back to zero.
	cleared bool
	// asked is set while a reading is on its way.
	asked bool
	// blocks is set if each reading fetches the account's limits, and holds up all other input meanwhile.
	blocks bool
}

func (m *meter) advance(now totals) agent.Spent {
	spent := agent.Spent{}
	for model, was := range m.counted {
		if m.cleared && now[model].minus(was).negative() {
			m.counted, m.cleared = totals{}, false
		}
	}
	for _, model := range slices.Sorted(maps.Keys(now)) {
		more := now[model].minus(m.counted[model])
		if !more.positive() {
			continue
		}
		more.USD = max(more.USD, 0)
		m.counted[model], m.usd = now[model], m.usd+more.USD
		spent = append(spent, messages.ModelSpend{Model: model, Spend: messages.Spend{
			CostUSD: &more.USD, InputTokens: &more.Input, OutputTokens: &more.Output,
			CachedReadTokens: &more.CacheRead, CachedWriteTokens: &more.CacheWrite,
		}})
	}
	return spent
}

// inherit takes the first reading of a resumed conversation, and reports whether this was it.
func (m *meter) inherit(now totals) bool {
	if !m.resumed || m.inherited != nil {
		return false
	}
	m.inherited, m.counted = now, maps.Clone(now)
	return true
}

// settle takes the first result's word for this process's own share, since the first reading may have come after some of it.
func (m *meter) settle(now, own totals) {
	if m.resumed && own != nil {
		for model, total := range now {
			reported := m.counted[model].minus(m.inherited[model])
			m.counted[model] = total.minus(own[model].minus(reported))
		}
	}
	m.resumed = false
}

// uncounted is the part of a running total of cost that has not been reported, or more.
func (m *meter) uncounted(usd float64) float64 {
	for _, counted := range m.counted {
		usd -= counted.USD
	}
	return usd
}

// countResult says even that nothing was spent, if the result ends a turn of the chat's.
func (t *translator) countResult(r *result, endsTurn bool, out *agent.Output) {
	now := lenient[totals](r.ModelUsage)
	if len(now) > 0 {
		t.meter.settle(now, lenient[totals](r.Increase))
	}
	if spent := t.meter.advance(now); len(spent) > 0 || endsTurn && now != nil {
		out.Emit(spent)
	}
	t.meter.cleared = false
	if r.TerminalReason == "aborted_streaming" && t.turn.worked {
		t.callCutOff(out)
	}
}

// callCutOff says that a cost is missing, since an old release leaves such a call out of its totals.
func (t *translator) callCutOff(out *agent.Output) {
	if t.release.old {
		out.Emit(agent.Spent{{Spend: messages.Spend{Partial: true}}})
	}
}

// resumeMeter is for a process that goes on with a conversation. The oldest release begins at zero even so.
func (t *translator) resumeMeter(out *agent.Output) {
	if t.release.version != oldestVersion {
		t.meter.resumed = true
		t.readMeter(out)
	}
}

func (t *translator) onCleared(f *struct{}, out *agent.Output) {
	t.meter.cleared, t.meter.resumed = true, false
	t.onReset(f, out)
}

// readMeter asks for the totals ahead of a result. They are read as the reply is sent, so one that is on its way will do.
// For a subscriber the current release calls the usage endpoint first, once a minute at most, and other input does not wait for that.
func (t *translator) readMeter(out *agent.Output) {
	switch m := &t.meter; {
	case m.asked:
	case !m.blocks || len(t.allowance.waiting) > 0:
		t.readExactly(out)
	case t.allowance.bounded:
		m.asked = true
		t.glance(func(unreported float64, out *agent.Output) {
			m.asked = false
			if t.reaches(unreported/unreportedShare) || len(t.allowance.waiting) > 0 {
				t.readExactly(out)
			}
		}, out)
	}
}

func (t *translator) readExactly(out *agent.Output) {
	t.meter.asked = true
	t.request(jsonx.Object{"subtype": "get_usage", "skip_behaviors": true, "detached": true}, t.onReading, out)
}

const (
	// unreportedShare is how much of what is left of an allowance may go before a reading that blocks is worth it.
	unreportedShare = 1.0 / 16
	// printingError is how short the cost that Claude Code prints may be.
	printingError = 0.005
)

var printedCost = lazy.Regexp(`^[\w ]*cost:\s*\$(\d+\.\d\d+)\s`)

// glance finds out the most that may have been spent and not reported. Unlike a reading it is rounded, but never waits for the network.
func (t *translator) glance(then func(unreported float64, out *agent.Output), out *agent.Output) {
	t.request(jsonx.Object{"subtype": "get_session_cost"}, func(r reply, out *agent.Output) {
		usd := math.Inf(1)
		if printed := printedCost().FindStringSubmatch(lenient[string](lenient[input](r.Response)["text"])); printed != nil {
			usd, _ = strconv.ParseFloat(printed[1], 64) // too large a number reads as infinity
		}
		then(max(t.meter.uncounted(usd+printingError), 0), out)
	}, out)
}

func (t *translator) onReading(r reply, out *agent.Output) {
	reading := lenient[struct {
		Session struct {
			Totals totals `json:"model_usage"`
		} `json:"session"`
		Subscription string `json:"subscription_type"`
	}](r.Response)
	t.meter.asked = false
	t.meter.blocks = reading.Subscription != "" && Before(t.release.version, currentVersion)
	if now := reading.Session.Totals; now != nil && !t.meter.inherit(now) {
		if spent := t.meter.advance(now); len(spent) > 0 {
			out.Emit(spent)
		}
	}
	t.enforce(out)
}
