package chat_test

import (
	"cmp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/purse"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func dollars(word string) float64 {
	usd, _ := strconv.ParseFloat(word, 64)
	return usd
}

var budgetInputs = map[string]func(*world, input) bool{
	// create-funded [USD] [maker=USD] [fallback] [daily] makes a chat, from inside one with a budget if maker is given.
	"create-funded": func(w *world, in input) bool {
		if in.has("fallback") {
			w.rules.Fallback = chat.Fallback{Harness: "spare"}
		}
		w.rules.Budget.Daily = in.has("daily")
		w.chat.Rules = w.rules
		caller := chat.Caller{Label: "person"}
		if usd, inside := in.options["maker"]; inside {
			caller.Chat = &messages.Summary{SessionID: "lead", Policy: messages.PolicyAsk, BudgetUSD: dollars(usd)}
		}
		w.carryOut(w.chat.Create(w.ticket(), caller, record.Created{Name: "one", Harness: "main", Policy: messages.PolicyAsk, BudgetUSD: dollars(in.word(0))}))
		return true
	},
	// budget USD|none
	"budget": func(w *world, in input) bool {
		w.carryOut(w.chat.Request(w.ticket(), in.caller(), &messages.SetBudget{BudgetUSD: dollars(in.word(0)), Remove: in.has("none")}))
		return true
	},
	// funded is the ledger's answer: others=USD have gone from each purse, those it draws on hold shared=USD, and the day's has today=USD of day=USD.
	"funded": func(w *world, in input) bool {
		others := dollars(in.options["others"])
		funds := &purse.Funds{OthersUSD: others, Priced: []string{"main", in.options["priced"]}}
		if in.has("unpriced") {
			funds.Priced = nil
		}
		for _, id := range w.chat.Row.DrawsOn {
			funds.Shared = append(funds.Shared, purse.Shared{ID: id, Name: id, LimitUSD: dollars(cmp.Or(in.options["shared"], "1")), OthersUSD: others})
		}
		funds.Day = purse.Day{LimitUSD: dollars(in.options["day"]), SpentUSD: dollars(in.options["today"]), RenewsAt: w.now + 90*60_000, BookedUSD: 1e6}
		w.chat.ExpectFunds()
		w.carryOut(w.chat.Funded(funds))
		return true
	},
}

var budgetSpeech = map[string]func(*world, input) []agent.Event{
	"costs": func(_ *world, in input) []agent.Event {
		return []agent.Event{agent.Spent{{Model: "m", Spend: messages.Spend{CostUSD: new(dollars(in.word(0)))}}}}
	},
	"runs-out": func(w *world, _ input) []agent.Event {
		turn := w.process.turn
		if w.process.turn = nil; turn == nil {
			return nil
		}
		return []agent.Event{agent.TurnEnded{PromptID: *turn, StopReason: "cancelled", OverAllowance: true}}
	},
}

func TestNoPromptPassesABudgetForAnyInputs(t *testing.T) {
	money := rapid.SampledFrom([]string{
		"agent costs 0.25", "agent costs 1", "agent runs-out", "agent timers 1", "budget 1", "budget 3", "budget none",
		"funded", "funded", "funded others=2", "funded day=5 today=5", "funded unpriced",
	})
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t)
		do := func(line string) bool {
			w.out = nil
			if !w.do(line) {
				return false
			}
			t.Log(">", line)
			w.checkProcess()
			if budget := w.chat.Summary().Budget; budget != nil && budget.Exhausted {
				require.NotContains(t, strings.Join(w.out, "\n"), "send Prompt")
			}
			return true
		}
		obey := func() bool { return w.process != nil && w.process.stopping && do("agent exits") || do("agent ready") }
		do("create-funded 1")
		for _, line := range rapid.SliceOfN(rapid.OneOf(rapid.Custom(drawInput), money), 8, 20).Draw(t, "inputs") {
			do(line)
			obey()
		}
		// Once the budget is spent, an agent that does its part comes to rest.
		if !w.shutDown && do("funded day=5 today=5") {
			for steps := 0; obey() || do("ring backoff") || do("ring ask") || do("agent answers") || do("agent ends") || do("agent drops"); steps++ {
				require.Less(t, steps, 1000, "the chat never comes to rest")
			}
			require.True(t, w.purged || w.chat.Summary().Turn == nil)
		}
		w.checkPrompts()
		w.checkReplay(0)
	})
}
