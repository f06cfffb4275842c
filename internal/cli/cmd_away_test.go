package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestTheRemedyForABudgetIsACommandThatWorks(t *testing.T) {
	for want, chat := range map[string]messages.AwayChat{
		"session set OWNER budget=USD, then resume NAME":     {CutOff: messages.CutOffByBudget, Budget: &messages.Budget{Exhausted: true, Of: "parent"}},
		"session set NAME budget=USD, then resume NAME":      {CutOff: messages.CutOffByBudget, Budget: &messages.Budget{Exhausted: true, Of: "gone", Deleted: true}},
		"session set NAME budget=USD, then send NAME PROMPT": {Budget: &messages.Budget{Exhausted: true}},
	} {
		assert.Equal(t, want, remedyFor(&chat).command)
	}
}
