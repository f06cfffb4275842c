package demo

import (
	"fmt"
	"math"
	"strconv"
	"time"
)

// What the pretended model calls cost, in USD.
const (
	callCost = 0.01
	// agentCost is for all the calls of a subagent, or of one agent of a workflow.
	agentCost = 0.05
)

// usage counts made-up tokens, and their cost.
type usage struct {
	input, output int
	usd           float64
}

func (u usage) plus(more usage) usage {
	return usage{u.input + more.input, u.output + more.output, u.usd + more.usd}
}

func (u usage) frame() object {
	return object{"input_tokens": u.input, "output_tokens": u.output, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0}
}

func agentUsage(usd float64) usage { return usage{agentTokens - 400, 400, usd} }

func (a *agent) charge(u usage) { a.spent[a.model] = a.spent[a.model].plus(u) }

// totals are those of this process.
func (a *agent) totals() (usd float64, byModel object) {
	byModel = object{}
	for model, u := range a.spent {
		usd += u.usd
		byModel[model] = object{
			"inputTokens": u.input, "outputTokens": u.output, "cacheReadInputTokens": 0, "cacheCreationInputTokens": 0,
			"costUSD": u.usd, "contextWindow": contextWindow,
		}
	}
	return usd, byModel
}

func (a *agent) cost(arg string) {
	price, rest := firstWord(arg)
	calls := number(rest, 1)
	var each time.Duration
	if _, rest = firstWord(rest); rest != "" {
		each = seconds(rest)
	}
	a.turn.price = amount(price, 1)
	for i := 1; i < calls && !a.halted(); i++ {
		a.call(tool{name: "Read", input: object{"file_path": fmt.Sprintf("part%d.txt", i)}, run: func(toolCall) (string, any) {
			a.pause(each)
			return "A part.", nil
		}})
	}
	if !a.halted() {
		a.say("Spent.")
	}
	a.turn.price = callCost
}

// amount reads a number that is not negative.
func amount(word string, fallback float64) float64 {
	if n, err := strconv.ParseFloat(word, 64); err == nil && n >= 0 && !math.IsInf(n, 0) {
		return n
	}
	return fallback
}
