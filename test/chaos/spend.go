package chaos

import (
	"math"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// rounding is far less than the cost of any model call, in USD.
const rounding = 1e-6

// checkSpend wants a log to count no more than each of its processes has spent, and all of that up to the end of a completed turn.
// The ledger must then hold exactly what the log does.
func (c *checker) checkSpend(chat string, log []messages.Record) {
	var process Speech
	var ofProcess, total float64
	for _, r := range log {
		switch r.Kind {
		case record.KindStarted, record.KindResumed:
			process, ofProcess = c.speechOf(jsonx.Lenient[record.AgentUp](r.Msg).PID, r.At), 0
		case record.KindSpent:
			cost := costIn(&r)
			ofProcess, total = ofProcess+cost, total+cost
			if process.PID != 0 && ofProcess > process.SpentUSD+rounding {
				c.fail(CountedOnce, "chat %q counts $%f by seq %d for a process that spent $%f", chat, ofProcess, r.Seq, process.SpentUSD)
				return
			}
		case record.KindTurnResult:
			result := jsonx.Lenient[record.TurnResult](r.Msg)
			if spent := process.SpentBy[result.PromptID]; result.Status == messages.TurnCompleted && ofProcess < spent-rounding {
				c.fail(CountedOnce, "chat %q counts $%f by seq %d for a process that had spent $%f", chat, ofProcess, r.Seq, spent)
				return
			}
		}
	}
	if math.Abs(c.Ledger[chat]-total) > rounding {
		c.fail(CountedOnce, "the ledger has $%f for chat %q, and its log $%f", c.Ledger[chat], chat, total)
	}
}

// checkBudget wants no agent to read the prompt of a turn that began and ended with the chat's own budget spent.
func (c *checker) checkBudget(chat string, log []messages.Record) {
	var budget, total float64
	var barred string
	for _, r := range log {
		switch r.Kind {
		case record.KindBudget:
			budget, barred = jsonx.Lenient[record.Budget](r.Msg).BudgetUSD, ""
		case record.KindSpent:
			total += costIn(&r)
		case record.KindTurnStarted:
			if budget > 0 && total > budget+rounding {
				barred = jsonx.Lenient[record.TurnStarted](r.Msg).PromptID
			}
		case record.KindTurnResult:
			if barred != "" && c.Reads[barred] > c.prompt(barred).returns {
				c.fail(WithinBudget, "%s was read, when chat %q had spent $%f of $%f", barred, chat, total, budget)
			}
			barred = ""
		}
	}
}

func costIn(r *messages.Record) (usd float64) {
	type spent struct {
		Models []struct {
			CostUSD float64 `json:"costUsd"`
		} `json:"models"`
	}
	for _, model := range jsonx.Lenient[spent](r.Msg).Models {
		usd += model.CostUSD
	}
	return usd
}
