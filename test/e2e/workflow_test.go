package e2e

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func workflows(c *rig.Client) []messages.Workflow {
	return rig.Ask[messages.WorkflowList](c, messages.ListWorkflows{IncludeEnded: true, Subscribe: true}).Workflows
}

// awaitWorkflow reads the list again at each notice of a change, until the chat's newest row matches.
func awaitWorkflow(c *rig.Client, chat *rig.Chat, match func(messages.Workflow) bool) messages.Workflow {
	for {
		notices := len(rig.Events[*messages.WorkflowsChanged](c))
		list := workflows(c)
		if i := slices.IndexFunc(list, func(w messages.Workflow) bool { return w.SessionID == chat.ID }); i >= 0 && match(list[i]) {
			return list[i]
		}
		rig.Await(c, func(*messages.WorkflowsChanged) bool {
			notices--
			return notices < 0
		})
	}
}

func working(w messages.Workflow) bool {
	return w.RunID != "" && w.Agents != nil && w.Agents.Started > 0
}

func ended(w messages.Workflow) bool { return w.State != messages.WorkRunning }

func TestClaudeWorkflowsListEachOtherUntilOneIsKilled(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	one := c.Create(messages.ChatOptions{Name: "one", Policy: messages.PolicyApproveAll})
	two := c.Create(messages.ChatOptions{Name: "two", Policy: messages.PolicyApproveAll})
	one.Say(`WORKFLOW audit quick=1 gate=g {"pr":12,"depth":"full"}`)
	two.Say(`WORKFLOW audit quick=1 gate=g {"depth":"full","pr":12}`)
	halfDone := func(w messages.Workflow) bool {
		return working(w) && *w.Agents == messages.AgentCounts{Done: 1, Started: 2} && w.Tokens != nil && *w.Tokens > 0
	}
	awaitWorkflow(c, two, halfDone)
	first, second := awaitWorkflow(c, one, halfDone), awaitWorkflow(c, two, halfDone)
	assert.Equal(t, []string{second.SubagentID}, first.DuplicateOf)
	assert.Equal(t, []string{first.SubagentID}, second.DuplicateOf)
	shaped(t, r.Wire().Call("_acpmux/workflows", `{}`), `{"workflows":[{"chatName":"two"},
		{"sessionId":%q,"chatName":"one","name":"audit","task":"Mock workflow","state":"running","args":{"pr":12,"depth":"full"}}]}`, one.ID)

	pid := one.Info().AgentPID
	r.Signal(pid, syscall.SIGKILL)
	killed := time.Now()
	lost := awaitWorkflow(c, one, ended)
	t.Logf("disconnected after %s", time.Since(killed))
	assert.Equal(t, messages.WorkDisconnected, lost.State)
	assert.Less(t, lost.EndedAt-killed.UnixMilli(), int64(1000))
	assert.Empty(t, lost.DuplicateOf)
	running := rig.Ask[messages.WorkflowList](c, messages.ListWorkflows{}).Workflows
	require.Len(t, running, 1)
	assert.Empty(t, running[0].DuplicateOf)

	r.Model.Open("g")
	done := awaitWorkflow(c, two, ended)
	assert.Equal(t, messages.WorkCompleted, done.State)
	assert.Equal(t, &messages.AgentCounts{Done: 3, Started: 3}, done.Agents)
	assert.Greater(t, *done.Tokens, *second.Tokens)

	assert.Equal(t, "back", one.Say("SAY back"), "the lost run's notice settles no prompt")
	assert.Equal(t, lost, awaitWorkflow(c, one, ended))
}

func TestClaudeCancelLeavesAWorkflowRunning(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
	turn := chat.Send("WORKFLOW audit gate=g THEN SLEEP 25")
	awaitWorkflow(c, chat, working)
	r.AwaitProcess("sleep 25")
	c.Do(messages.Cancel{SessionID: chat.ID})
	assert.Equal(t, "cancelled", turn.Result().StopReason)
	assert.Equal(t, messages.WorkRunning, workflows(c)[0].State)
	r.Model.Open("g")
	assert.Equal(t, messages.WorkCompleted, awaitWorkflow(c, chat, ended).State)
}

func TestClaudeWorkflowOutlastsTheIdleLimit(t *testing.T) {
	r := rig.Claude(t)
	r.Configure(jsonx.Object{"agentIdleTimeoutMs": 300})
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
	chat.Say("WORKFLOW audit secs=3")
	c.Do(messages.Detach{SessionID: chat.ID})
	assert.Equal(t, messages.WorkCompleted, awaitWorkflow(c, chat, ended).State)
	require.Eventually(t, func() bool { return chat.Info().Status == messages.StatusIdle }, rig.Patience, rig.Poll)
	assert.Contains(t, chat.Log().Text(), "Noted: task completed.")
}

func TestClaudeWorkflowIsStoppedOrFails(t *testing.T) {
	r := rig.Claude(t)
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
	chat.Say("WORKFLOW endless gate=never")
	stop := messages.StopWorkflow{SessionID: chat.ID, SubagentID: awaitWorkflow(c, chat, working).SubagentID}
	c.Do(stop)
	assert.Equal(t, messages.WorkCancelled, awaitWorkflow(c, chat, ended).State)
	stop.SubagentID = chat.ID + "/unknown"
	assert.Equal(t, messages.CodeNotFound, c.Refused(stop).Code)

	chat.Say("WORKFLOW doomed fail=1 throw=1")
	failed := awaitWorkflow(c, chat, func(w messages.Workflow) bool { return w.Name == "doomed" && ended(w) })
	assert.Equal(t, messages.WorkFailed, failed.State)
	assert.Equal(t, &messages.AgentCounts{Done: 1, Started: 2, Failed: 1}, failed.Agents)
}

func TestSubagentIsLoggedAndNotListed(t *testing.T) {
	subagentIsLoggedAndNotListed(t, rig.Demo(t), "AGENT 0.05")
}

func TestClaudeSubagentIsLoggedAndNotListed(t *testing.T) {
	subagentIsLoggedAndNotListed(t, rig.Claude(t), "AGENT BASH echo hi NEXT SAY its report")
}

func subagentIsLoggedAndNotListed(t *testing.T, r *rig.Rig, script string) {
	t.Helper()
	c := r.Up()
	chat := c.Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
	assert.Equal(t, "mine", chat.Say(script+" THEN SAY mine"))
	events, calls := values(t, chat.Log(record.KindSubagentSpawned, record.KindSubagentState)), values(t, chat.Log(record.KindToolCall))
	require.Len(t, events, 2)
	require.Len(t, calls, 2)
	id := chat.ID + "/" + calls[0].Str("params.update.toolCallId")
	shaped(t, events[0].At("params._meta.acpmux.subagents"), `[{"id":%q,"state":"running","kind":"general-purpose","parent":null}]`, id)
	shaped(t, events[1].At("params._meta.acpmux.subagents"), `[{"id":%q,"state":"completed"}]`, id)
	assert.Equal(t, id, calls[1].Str("params._meta.acpmux.subagent"))
	assert.Empty(t, workflows(c))
}

func TestOnlyKnownEqualArgsMakeDuplicates(t *testing.T) {
	c := rig.Demo(t).Up()
	chat := c.Named("a")
	for _, args := range []string{``, `{"pr":1}`, `{"pr":2}`, `{"deep":{"apiKey":"x"}}`, `{"deep":{"apiKey":"x"}}`} {
		chat.Say("WORKFLOW audit secs=600 " + args)
	}
	chat.Say(`WORKFLOW other secs=600 {"pr":1}`)
	awaitWorkflow(c, chat, func(messages.Workflow) bool {
		return len(slices.DeleteFunc(workflows(c), func(w messages.Workflow) bool { return !working(w) })) == 6
	})
	var shown []string
	for _, row := range workflows(c) {
		assert.Empty(t, row.DuplicateOf)
		if row.ArgsHidden {
			assert.Empty(t, string(row.Args)+row.ArgsDigest)
		} else {
			shown = append(shown, string(row.Args))
		}
	}
	assert.ElementsMatch(t, []string{``, `{"pr":1}`, `{"pr":2}`, `{"pr":1}`}, shown)
}

func TestWorkflowRowsFollowTheirChat(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	chat, other := c.Named("a"), c.Named("other")
	other.Say("WORKFLOW audit secs=600")
	awaitWorkflow(c, other, working)
	chat.Say("WORKFLOW audit secs=600")
	assert.Equal(t, &messages.AgentCounts{Started: 2, Queued: 1}, awaitWorkflow(c, chat, working).Agents)

	c.Do(messages.Rename{SessionID: "a", NewName: "b"})
	awaitWorkflow(c, chat, func(w messages.Workflow) bool { return w.ChatName == "b" })
	c.Do(messages.Fork{SessionID: "b"})
	c.Do(messages.Kill{SessionID: "b"})
	assert.Equal(t, messages.WorkDisconnected, awaitWorkflow(c, chat, ended).State)
	require.Len(t, workflows(c), 2, "a fork brings no row")
	assert.Equal(t, other.ID, workflows(c)[0].SessionID, "running rows come first")
	c.Do(messages.Kill{SessionID: "b", Purge: true})
	awaitWorkflow(c, other, func(messages.Workflow) bool { return len(workflows(c)) == 1 })

	r.Crash()
	c = r.Up()
	c.Follow("other").Say("SAY awake")
	assert.Empty(t, rig.Ask[messages.WorkflowList](c, messages.ListWorkflows{}).Workflows, "a replay brings no running row")
}
