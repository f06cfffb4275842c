package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/store/spend"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestClaudeLedgerEqualsTheModelServersCount(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Name: "main", Policy: messages.PolicyApproveAll})
	matches := func(after string) {
		t.Helper()
		var total messages.Spend
		for _, row := range rig.Ask[messages.UsageReport](c, messages.GetUsage{By: messages.ByModel}).Rows {
			total = spend.Sum(total, row.Spend)
		}
		bill := r.Model.Bill()
		require.False(t, total.Partial, "after %s", after)
		require.Equal(t, []int64{bill.InputTokens, bill.OutputTokens}, []int64{*total.InputTokens, *total.OutputTokens}, "after %s", after)
	}

	first := chat.Send("AGENT BASH echo hi NEXT SAY its report THEN SAY mine").Result().Outcome.Spend
	assert.Equal(t, r.Model.Bill().OutputTokens, *first.OutputTokens)
	matches("a subagent")

	chat.Say("WORKFLOW audit quick=1 gate=g")
	r.Model.Open("g")
	noted := chat.Await(record.KindTurnStarted, `"client":"agent"`)
	rig.Await(c, func(r *messages.Record) bool { return r.Seq > noted.Seq && r.Kind == record.KindTurnResult })
	matches("a workflow")

	assert.Zero(t, *chat.Send("/clear").Result().Outcome.Spend.CostUSD)
	chat.Say("SAY cleared")
	matches("/clear")

	c.Do(messages.Fork{SessionID: chat.ID, Options: messages.ForkOptions{Name: "fork"}})
	fork := c.Follow("fork")
	assert.Nil(t, fork.Info().CostUSD)
	forked := fork.Send("SAY forked").Result().Outcome.Spend
	matches("a fork")

	chat.KillAgent()
	chat.Say("SAY revived")
	matches("a kill of the agent")

	c.Do(messages.Kill{SessionID: fork.ID, Purge: true})
	r.Crash()
	c = r.Up()
	chat = c.Follow("main")
	chat.Say("SAY again")
	matches("a kill of everything")

	rows := rig.JSON[messages.UsageReport](r, "usage").Rows
	require.Len(t, rows, 2)
	assert.Equal(t, []*float64{chat.Info().CostUSD, forked.CostUSD}, []*float64{rows[0].CostUSD, rows[1].CostUSD})
	assert.Positive(t, *forked.CostUSD)
}

func TestUsageCountsEphemeralChatsAndReadsNoLog(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	type result struct {
		CostUSD float64 `json:"costUsd"`
	}
	assert.Equal(t, result{0.5}, rig.JSON[result](r, "run", "-m", "demo", "--name", "kept", "COST 0.25 2"))
	assert.Equal(t, "Spent.\n", r.OK("exec", "-m", "demo", "--name", "brief", "COST 2"))
	c.Create(messages.ChatOptions{Name: "open", Ephemeral: true}).Say("COST 4")
	kept := c.Find("kept").ID
	r.SignalDaemon(syscall.SIGTERM)

	log := filepath.Join(r.Home, "chats", kept, "events.ndjson")
	require.NoError(t, os.WriteFile(log, make([]byte, len(r.Read(log))), 0o600))
	r.StartDaemon()
	assert.Regexp(t, `^open\t4\t\d+\t\d+\t.*\nbrief\t2\t.*\nkept\t0.5\t.*\n$`, r.OK("usage", "--since", "yesterday"))
	assert.Regexp(t, `^demo\t6.5\t`, r.OK("usage", "--by", "harness"))
	assert.Contains(t, r.Run("usage", "--since", "soon").Stderr, "--since")
}
