package claude

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestRecordedTurnsEndAsTheyShould(t *testing.T) {
	for name, want := range map[string][]string{
		"plain-turn":              {"p1:end_turn", "p2:end_turn"},
		"interrupt-streaming":     {"p1:cancelled"},
		"permission-pending":      {"p1:cancelled", "s1:read", "p2:end_turn"},
		"api-error-429":           {"p1:failed"},
		"subagent-background":     {"p1:end_turn", "opened", ":end_turn"},
		"workflow-fast":           {"p1:end_turn"},
		"workflow-kill-resume":    {"p1:end_turn"},
		"workflow-interrupt-idle": {"p1:end_turn"},
	} {
		t.Run(name, func(t *testing.T) {
			processes := replay(t, name)
			assert.Equal(t, want, processes[len(processes)-1].turns())
		})
	}
}

func TestRecordedPlainTurn(t *testing.T) {
	p := replay(t, "plain-turn")[0]
	up := one[agent.Ready](p.rig)
	assert.Equal(t, "2.1.358", up.AgentInfo.Version)
	assert.True(t, up.Steering && up.Withdraws && up.Reconnects)
	assert.Equal(t, "default", up.Modes.CurrentModeID)
	assert.Contains(t, up.Models, messages.Model{ModelID: "sonnet", Name: "Sonnet", Description: "…"})
	assert.Contains(t, string(up.ConfigOptions), `"xhigh"`)
	assert.Contains(t, p.tr.Plan().Args, "--session-id="+up.AgentSessionID)
	commands := string(p.events[1].(agent.Update).Body)
	assert.Contains(t, commands, `{"description":"…","input":{"hint":"[name]"},"name":"clear"}`)
	assert.NotContains(t, commands, "__remote")

	assert.Equal(t, agent.Conversation{AgentSessionID: "35508e2a-2a56-4092-b55b-2e6ff7605773", Model: "claude-opus-5-6"}, one[agent.Conversation](p.rig))
	assert.Equal(t, "Echo: hello theresecond answer", p.said(record.KindMessageChunk), "a turn starts with no break")
	assert.Nil(t, p.updates(record.KindThoughtChunk)[0].Body)
	second := all[agent.TurnEnded](p.rig)[1]
	assert.Equal(t, "27f7de7f-4f61-4af4-82d4-ea9dc8ed0a54", second.Mark)
	assert.JSONEq(t, `{"totalTokens":18122,"inputTokens":18093,"outputTokens":29,"cachedReadTokens":0,"cachedWriteTokens":0}`, string(second.Usage))
	assert.JSONEq(t, `{"sessionUpdate":"usage_update","used":18122,"size":1000000,"cost":{"amount":0.14545999999999998,"currency":"USD"}}`,
		string(p.updates(record.KindUsage)[1].Body))
}

func TestRecordedSlashCommands(t *testing.T) {
	p := replay(t, "slash-and-peer")[0]
	conversations := all[agent.Conversation](p.rig)
	require.Len(t, conversations, 2, "/clear starts another")
	assert.True(t, strings.HasPrefix(conversations[1].AgentSessionID, "8830"), "the id is init's, not conversation_reset's")
	assert.Contains(t, p.said(record.KindMessageChunk), "Compacted")
	endings := all[agent.TurnEnded](p.rig)
	assert.Equal(t, endings[3].Mark, endings[4].Mark, "/compact has no frame of its own")
	assert.Empty(t, endings[5].Mark, "nothing before /clear is in the new conversation")
}

func TestRecordedStartFailures(t *testing.T) {
	for name, reason := range map[string]string{"resume-missing": "No conversation found", "fork-bad-mark": "No message found"} {
		p := replay(t, name)[0]
		assert.Len(t, p.events, 1)
		assert.Contains(t, one[agent.ResumeFailed](p.rig).Reason, reason)
	}
	assert.Contains(t, one[agent.StartFailed](replay(t, "root-bypass")[2].rig).Err.Message, "root/sudo")
}

func TestRecordedAPIErrors(t *testing.T) {
	p := replay(t, "api-error-429")[0]
	retries := all[agent.Retrying](p.rig)
	require.Len(t, retries, 10)
	assert.Equal(t, agent.Retrying{Attempt: 1, MaxAttempts: 10, DelayMs: 1039, Error: "rate_limit (HTTP 429)"}, retries[0])
	err := one[agent.TurnEnded](p.rig).Err
	assert.Equal(t, messages.CodeInternal, err.Code)
	assert.Equal(t, "API Error: Request rejected (429) · mock 429", err.Message)
	assert.Contains(t, one[agent.TurnEnded](replay(t, "not-logged-in")[0].rig).Err.Message, "ANTHROPIC_API_KEY")
}

func TestRecordedSettings(t *testing.T) {
	p := replay(t, "set-model-and-mode")[0]
	assert.Equal(t, []agent.ModeChanged{{ModeID: "acceptEdits"}, {ModeID: "plan"}, {ModeID: "default"}, {ModeID: "dontAsk"}}, all[agent.ModeChanged](p.rig))
	var models []string
	for _, c := range all[agent.Conversation](p.rig) {
		models = append(models, c.Model)
	}
	assert.Equal(t, []string{"claude-sonnet-5-6", "no-such-model", "claude-opus-5-6", "claude-haiku-5-5"}, models)
	refused := all[agent.Answered](p.rig)[6].Err
	assert.Equal(t, messages.CodeInvalidParams, refused.Code)
	assert.Contains(t, refused.Message, "must be one of")
}

func TestRecordedQuestion(t *testing.T) {
	p := replay(t, "ask-user-question")[0]
	asked := all[agent.PermissionAsked](p.rig)[0]
	assert.True(t, asked.ForPerson)
	assert.Equal(t, []messages.Question{{
		Question: "Which colour?", Header: "Colour",
		Options: []messages.Choice{{Label: "Red", Description: "Warm"}, {Label: "Blue", Description: "Cool"}},
	}}, asked.Request.Questions)
	decision := slices.IndexFunc(p.stdin, func(line string) bool { return at([]byte(line), "type") == "control_response" })
	answered := []byte(at([]byte(p.stdin[decision]), "response", "response", "updatedInput"))
	assert.Equal(t, "Blue", at(answered, "answers", "Which colour?"))
	assert.Contains(t, at(answered, "questions"), "Warm")
}

func TestRecordedPlanApproval(t *testing.T) {
	p := replay(t, "plan-exit")[0]
	asked := one[agent.PermissionAsked](p.rig)
	assert.True(t, asked.ForPerson)
	assert.Contains(t, string(asked.Request.ToolCall.Content), "1. Do it")
	assert.Equal(t, "plan", one[agent.Ready](p.rig).Modes.CurrentModeID)
	assert.Equal(t, "default", one[agent.ModeChanged](p.rig).ModeID)
}

func TestRecordedRetraction(t *testing.T) {
	p := replay(t, "permission-pending")[0]
	key := all[agent.PermissionAsked](p.rig)[0].Key
	assert.Equal(t, key, one[agent.PermissionRetracted](p.rig).Key)
	assert.NotContains(t, strings.Join(p.stdin, ""), key, "a late answer is not sent")
}

func TestRecordedBackgroundWork(t *testing.T) {
	p := replay(t, "subagent-background")[0]
	assert.Equal(t, []agent.Background{{Tasks: 1}, {Tasks: 0}}, all[agent.Background](p.rig))
	var kinds []string
	for _, u := range all[agent.Update](p.rig) {
		if u.Subagent != "" {
			kinds = append(kinds, u.Kind)
			assert.Equal(t, "chat/toolu_24692_1_0", u.Subagent)
			assert.JSONEq(t, `{"acpmux":{"subagent":"chat/toolu_24692_1_0"}}`, string(u.Meta))
		}
	}
	assert.Equal(t, []string{record.KindToolCall, record.KindToolCallUpdate, record.KindMessageChunk}, kinds)
	assert.True(t, strings.HasPrefix(all[agent.TurnEnded](p.rig)[0].Mark, "cf11"), "a subagent's frame is no mark")

	assert.False(t, one[agent.PermissionAsked](replay(t, "subagent")[0].rig).Background)
	asks := all[agent.PermissionAsked](replay(t, "workflow-named-resume")[0].rig)
	assert.False(t, asks[0].Background, "to start the workflow")
	assert.True(t, asks[1].Background, "by its agent")
}
