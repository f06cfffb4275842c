package fleet

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestAnotherHostIsNoWayAroundABudget(t *testing.T) {
	a := serve(t, "a")
	b := a.add("b")
	meet(a, b)
	caller, _ := a.inside("one")
	b.Dial().Create(messages.ChatOptions{Name: "two", Harness: "demo", BudgetUSD: 1})
	a.lists("one", "b/two")
	person, agent := a.Dial(), a.DialAs(&caller)
	person.Do(messages.SetBudget{SessionID: "one", BudgetUSD: 1})
	for _, request := range []messages.Request{
		messages.SetBudget{SessionID: "b/two", BudgetUSD: 2},
		messages.Fork{SessionID: "b/two"},
		messages.NewChat{Cwd: b.Work, Options: messages.ChatOptions{Host: "b", Harness: "demo"}},
	} {
		assert.Equal(t, "permission.person_required", agent.Refused(request).Reason(), "%T", request)
	}
	person.Do(messages.SetBudget{SessionID: "b/two", BudgetUSD: 2})
	fork := rig.Ask[messages.Opened](person, messages.Fork{SessionID: "b/two"}).Chat
	assert.Equal(t, &messages.Budget{LimitUSD: 2, Of: "b/two"}, fork.Budget)
	assert.Equal(t, []string{fork.ParentID}, fork.DrawsOn)
}
