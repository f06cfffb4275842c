package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/modelserver"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestClaudeKeepsASubagentToItsBudgetWithNoDaemon(t *testing.T) {
	r := patientRig(rig.Claude(t))
	r.Model.Surcharge(20_000)
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll})
	chat.Say("hello")
	const calls, lastStep = 5, 2 // those of the subagent follow two of the chat's own
	c.Do(messages.SetBudget{SessionID: "a", BudgetUSD: *chat.Info().CostUSD * (calls - 0.5)})

	script := "BASH until [ -e go ]; do sleep 0.05; done" + strings.Repeat(" NEXT BASH true", 20)
	chat.Send("AGENT " + script)
	r.AwaitProcess("sleep 0.05")
	r.SignalDaemon(syscall.SIGKILL)
	r.Write(r.Path("go"), "")
	_, reached := r.Model.Await(r.Context(), func(q modelserver.Request) bool { return q.Step == lastStep })
	require.True(t, reached)

	c = r.Up()
	chat = c.Follow("a")
	chat.Until(messages.UntilReady)
	assert.Equal(t, messages.ReasonBudgetExhausted, chat.Info().LastTurn.Detail)
	bill, counted := r.Model.Bill(), rig.Ask[messages.UsageReport](c, messages.GetUsage{}).Rows[0]
	assert.Equal(t, calls, bill.Calls)
	assert.Equal(t, []int64{bill.InputTokens, bill.OutputTokens}, []int64{*counted.InputTokens, *counted.OutputTokens})

	c.Do(messages.SetBudget{SessionID: "a", Remove: true})
	assert.Equal(t, "on", chat.Say("BASH true THEN SAY on"))
}
