package claude

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// totalsOf words the totals after so many calls, each of $1 and 10 tokens.
func totalsOf(calls int) string {
	if calls == 0 {
		return `{}`
	}
	return fmt.Sprintf(`{"m":{"costUSD":%d,"inputTokens":%d}}`, calls, 10*calls)
}

func resultAfter(calls int, more ...string) string {
	return strings.TrimSuffix(ourResult, "}") + `,"modelUsage":` + strings.Join(append([]string{totalsOf(calls)}, more...), ",") + `}`
}

func callEnds(stopReason string) []string {
	return []string{
		`{"type":"stream_event","event":{"type":"message_delta","delta":{"stop_reason":"` + stopReason + `"}}}`,
		`{"type":"stream_event","event":{"type":"message_stop"}}`,
	}
}

const cleared = `{"type":"conversation_reset"}`

// asked lists the ids of the control requests of one kind.
func (r *rig) asked(subtype string) (ids []string) {
	for _, line := range r.stdin {
		if at([]byte(line), "request", "subtype") == subtype {
			ids = append(ids, at([]byte(line), "request_id"))
		}
	}
	return ids
}

// answer replies to the latest of them.
func (r *rig) answer(subtype, response string) {
	r.t.Helper()
	ids := r.asked(subtype)
	require.NotEmpty(r.t, ids, subtype)
	r.read(strings.Replace(success(response), "$R", ids[len(ids)-1], 1))
}

func (r *rig) reading(calls int) {
	r.t.Helper()
	r.answer("get_usage", `{"session":{"model_usage":`+totalsOf(calls)+`}}`)
}

// costs gives the sum of each Spent.
func (r *rig) costs() (costs []float64) {
	for _, spent := range all[agent.Spent](r) {
		costs = append(costs, sumOf(spent).USD)
	}
	return costs
}

func sumOf(spent agent.Spent) (sum tally) {
	for _, m := range spent {
		sum = sum.minus(tally{-*m.CostUSD, -*m.InputTokens, -*m.OutputTokens, -*m.CachedReadTokens, -*m.CachedWriteTokens})
	}
	return sum
}

func TestRecordedSpendAddsUpToWhatClaudeCodeSaysOfEachResult(t *testing.T) {
	for _, name := range []string{"cost", "cost-resume"} {
		var got, want tally
		for _, p := range replay(t, name) {
			got = got.minus(sumOf(slices.Concat(all[agent.Spent](p.rig)...)))
		}
		for _, line := range load(t, name) {
			for _, increase := range lenient[totals](jsonx.Raw(at(line.Msg, "model_usage_since_last_result"))) {
				want = want.minus(increase)
			}
		}
		require.NotZero(t, want.USD)
		assert.InDelta(t, want.USD, got.USD, 1e-9, name)
		got.USD = want.USD
		assert.Equal(t, want, got, name)
	}
}

func TestAPlainTurnAsksForNothing(t *testing.T) {
	r := inTurn(t)
	written := len(r.stdin)
	r.read(append(callEnds(stopEndTurn), resultAfter(1))...)
	assert.Len(t, r.stdin, written)
	require.Len(t, r.events, 2)
	assert.Equal(t, tally{USD: 1, Input: 10}, sumOf(r.events[0].(agent.Spent)), "ahead of the turn's end")
}

func TestACallCountsOnceWhicheverWordOfItComesFirst(t *testing.T) {
	r := inTurn(t)
	r.read(callEnds("tool_use")...)
	r.reading(1)
	r.read(slices.Concat(callEnds("tool_use"), callEnds("tool_use"))...)
	assert.Len(t, r.asked("get_usage"), 2, "one at a time")
	r.read(resultAfter(4))
	r.reading(2)
	r.prompt("q", "refused")
	r.read(resultAfter(4))
	assert.Equal(t, []float64{1, 3, 0}, r.costs())
}

func TestAClearLosesNothingAndRepeatsNothing(t *testing.T) {
	for name, afterwards := range map[string]int{"the totals go back to zero": 0, "they stay, as in an old release": 3} {
		r := inTurn(t)
		r.read(append(callEnds("tool_use"), resultAfter(2))...)
		r.prompt("q", "/clear")
		r.read(cleared)
		r.reading(3)
		r.read(resultAfter(afterwards))
		r.prompt("r", "more")
		r.read(resultAfter(afterwards + 5))
		assert.Equal(t, []float64{2, 1, 0, 5}, r.costs(), name)
	}
}

func TestWhatAResumedConversationBringsAlongIsNotCounted(t *testing.T) {
	const before = 7
	for name, c := range map[string]struct {
		readings []int
		want     []float64
	}{
		"read at once":          {[]int{before, before + 1}, []float64{1, 2}},
		"read after a call":     {[]int{before + 1, before + 2}, []float64{1, 2}},
		"read after the result": {nil, []float64{3}},
	} {
		r := started(t, agent.Launch{Resume: "earlier"})
		r.read(initialized)
		r.prompt("p", "hello")
		for _, calls := range c.readings {
			r.reading(calls)
			r.read(callEnds("tool_use")...)
		}
		r.read(resultAfter(before+3, `"model_usage_since_last_result":`+totalsOf(3)))
		r.reading(before + 3)
		assert.Equal(t, c.want, r.costs(), name)
	}
}

func TestAnOldReleaseIsNotHeldUpByReadingsForASubscriber(t *testing.T) {
	r := inTurn(t)
	r.tr.(*translator).release.version = oldestVersion
	r.read(callEnds("tool_use")...)
	r.answer("get_usage", `{"subscription_type":"max"}`)
	r.read(callEnds("tool_use")...)
	assert.Len(t, r.asked("get_usage"), 1)
	r.send(agent.Allow{USD: 5})
	for i, printed := range []string{"$0.25", "$0.50"} {
		r.read(callEnds("tool_use")...)
		r.answer("get_session_cost", `{"text":"Total cost: `+printed+`\n"}`)
		assert.Len(t, r.asked("get_usage"), 1+i, "only once a sixteenth of the allowance has gone")
	}
}

func TestACallThatAnOldReleaseCutsOffHasAnUnknownCost(t *testing.T) {
	for _, old := range []bool{false, true} {
		r := inTurn(t)
		r.tr.(*translator).release.old = old
		r.read(requesting, resultAfter(1, `"terminal_reason":"aborted_streaming"`))
		spent := slices.Concat(all[agent.Spent](r)...)
		assert.Equal(t, old, spent[len(spent)-1].Partial)
	}
}
