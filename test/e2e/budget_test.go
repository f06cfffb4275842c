package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func assertOverBudget(t *testing.T, result rig.Result, amounts string) {
	t.Helper()
	assert.Equal(t, 1, result.Code, "%+v", result)
	assert.Contains(t, result.Stderr, `"detail":"budget_exhausted"`)
	assert.Contains(t, result.Stderr, amounts)
}

func TestNothingRenewsABudgetButThePerson(t *testing.T) {
	r := rig.Demo(t)
	r.StartDaemon()
	r.OK("run", "-m", "demo", "-n", "a", "--budget", "$1", "COST 0.5")
	r.OK("send", "a", "/clear")
	r.OK("send", "a", fmt.Sprint("COST ", 0.75-*rig.JSON[messages.Detail](r, "session", "info", "--json", "a").CostUSD))
	r.OK("session", "fork", "a", "copy")
	r.Crash()
	r.StartDaemon()
	assertOverBudget(t, r.Run("send", "--json", "copy", "COST 0.25 400"), "$1.00 of $1.00")
	assertOverBudget(t, r.Run("send", "--json", "a", "/clear"), "$1.00 of $1.00")

	r.OK("session", "fork", "a", "free", "--budget", "0.50")
	assertOverBudget(t, r.Run("send", "--json", "free", "COST 0.25 400"), "$0.50 of $0.50")
	r.OK("session", "stop", "a", "--purge")
	r.Crash()
	r.StartDaemon()
	assertOverBudget(t, r.Run("send", "--json", "copy", "hello"), "the deleted chat a is spent: an estimated $1.00 of $1.00")
	assert.Contains(t, r.OK("session", "info", "copy"), "estimated cost\t$0.25\nbudget\t$1.00 of $1.00 left by the deleted chat a, exhausted\n")

	assert.Contains(t, r.Run("session", "set", "copy", "budget=5.50", "on-limit=wait", "priority=background").Stderr, "resume copy")
	assert.Contains(t, r.OK("session", "info", "copy"), "budget\t$0.25 of $5.50\non limit\twait\npriority\tbackground\n")
	assert.Contains(t, r.Run("ensure", "copy", "--budget", "9").Stderr, "--budget 9 (it has 5.5)")
	assert.True(t, rig.Ask[messages.Resumed](r.Dial(), messages.ResumeChat{SessionID: "copy"}).Resumed)
}

func TestAnAgentCannotEscapeItsBudget(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	_, run := insider(t, r, c, "a")
	c.Do(messages.SetBudget{SessionID: "a", BudgetUSD: 1})
	for _, value := range []string{"budget=2", "budget=none"} {
		assert.Contains(t, run(nil, "session", "set", "a", value).Wait().Stderr, "only the person may raise or remove a budget")
	}
	require.Zero(t, run(nil, "session", "fork", "a", "copy", "--budget", "100").Wait().Code)
	assertOverBudget(t, run(nil, "exec", "--json", "-m", "demo", "--budget", "100", "COST 0.25 400").Wait(), "$1.00 of $1.00")
	for _, name := range []string{"a", "copy"} {
		assertOverBudget(t, r.Run("send", "--json", name, "hello"), "$1.00 of $1.00")
	}
}

func TestABadBudgetNamesItsFlag(t *testing.T) {
	r := rig.Demo(t)
	commands := [][]string{{"run", "hi"}, {"exec", "hi"}, {"new"}, {"ensure", "a"}, {"adopt", "id"}, {"acp"}, {"session", "fork", "a"}}
	for i, value := range []string{"0", "-1", "NaN", "Inf", "five", "1000001", "$"} {
		result := r.Run(append(commands[i], "--budget="+value)...)
		assert.Equal(t, 2, result.Code, value)
		assert.Contains(t, result.Stderr, `"--budget" flag: want dollars`)
	}
}

func TestClaudeIsStoppedByABudgetInATurnAndInAWorkflow(t *testing.T) {
	r := rig.Claude(t)
	r.Model.Surcharge(10_000)
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll, BudgetUSD: 100})
	chat.Say("hello")
	perCall := *chat.Info().CostUSD / float64(r.Model.Bill().Calls)
	allow := func(calls float64) (before int) {
		c.Do(messages.SetBudget{SessionID: "a", BudgetUSD: *chat.Info().CostUSD + calls*perCall})
		return r.Model.Bill().Calls
	}

	before := allow(2.5)
	long, queued := chat.Send(strings.Repeat("BASH true THEN ", 20)+"SAY done"), chat.Send("SAY next")
	assert.Equal(t, messages.ReasonBudgetExhausted, long.Failure().Reason())
	assert.Equal(t, before+3, r.Model.Bill().Calls, "the call that crosses is the last")
	assert.True(t, chat.Info().QueuePaused)
	assert.Equal(t, messages.ReasonBudgetExhausted, c.Refused(chat.Prompt("", "more")).Reason())

	allow(0.5)
	c.Do(messages.EditQueue{SessionID: "a", Op: messages.OpResume})
	assert.Equal(t, "next", queued.Reply(), "an answer that the crossing call finishes")

	const agents = 3
	before = allow(2.5)
	chat.Say("WORKFLOW w agents=3 gate=g")
	r.Model.Open("g")
	chat.Await(record.KindBudgetReached, transcript.Dollars(chat.Info().BudgetUSD))
	chat.Await(record.KindSubagentState, messages.WorkCancelled)
	assert.Zero(t, chat.Info().Workflows)
	c.Do(messages.Kill{SessionID: "a"})
	assert.LessOrEqual(t, r.Model.Bill().Calls, before+2+agents, "neither the agent that sums up nor the turn on the workflow's end")
}
