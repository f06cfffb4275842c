package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// withFallback starts a chat on a demo agent that falls back to spare.
func withFallback(t *testing.T, spare messages.Harness) (*rig.Client, *rig.Chat) {
	t.Helper()
	r, first := rig.Demo(t), demoWith()
	first.Fallback = "spare"
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{"first": first, "spare": spare}})
	c := r.Up()
	return c, c.Create(messages.ChatOptions{Harness: "first"})
}

func TestUsageLimitFailsOverAndClearsTheBreakdown(t *testing.T) {
	c, chat := withFallback(t, demoWith("ACPMUX_DEMO_SPARE", "ACPMUX_DEMO_NO_CONTEXT"))
	chat.Say("WORKFLOW audit secs=600")
	chat.Await(record.KindSessionInfo, "contextBreakdown")
	require.NotNil(t, chat.Info().ContextBreakdown)

	sent := chat.Send("LIMIT")
	assert.Contains(t, sent.Reply(), "Answered on the spare account.")
	assert.Equal(t, sent.TurnID, sent.Result().Outcome.TurnID)
	moves := values(t, chat.Log(record.KindFailover))
	require.Len(t, moves, 1)
	shaped(t, moves[0], `{"from":"first","to":"spare","turnId":%q}`, sent.TurnID)
	assert.Equal(t, "spare", chat.Info().Harness)
	assert.Nil(t, chat.Info().ContextBreakdown)
	assert.Equal(t, messages.WorkDisconnected, awaitWorkflow(c, chat, ended).State)
	assert.Equal(t, []string{"completed", "completed"}, endings(t, chat))
	assert.Contains(t, chat.Say("HISTORY"), "History: WORKFLOW audit")
}

func TestFallbackThatCannotStartMovesTheChatBack(t *testing.T) {
	_, chat := withFallback(t, messages.Harness{Kind: messages.KindClaude, Argv: []string{"sh", "-c", "exit 3"}})
	chat.Say("SAY before")
	assert.Contains(t, chat.Send("LIMIT").Failure().Message, "hit your limit")
	moves := values(t, chat.Log(record.KindFailover))
	require.Len(t, moves, 2)
	shaped(t, moves[1], `{"from":"spare","to":"first","back":true}`)
	assert.Equal(t, "first", chat.Info().Harness)
	assert.Equal(t, "History: SAY before | LIMIT | HISTORY", chat.Say("HISTORY"))
}

func TestClaudeFallbacksOwnEffortOutranksOneThatWasSet(t *testing.T) {
	r := rig.Claude(t)
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{
		"claude": messages.Harness{Kind: messages.KindClaude, Argv: []string{"claude"}, Env: map[string]string{"CLAUDE_CODE_MAX_RETRIES": "0"}, Fallback: "spare"},
		"spare":  messages.Harness{Kind: messages.KindClaude, Argv: []string{"claude"}, Effort: "low"},
	}})
	chat := r.Up().Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll})
	r.OK("session", "set", "a", "effort=high")
	assert.Equal(t, "Done. Result: high", chat.Say("BASH echo $CLAUDE_EFFORT"))
	chat.Say("HTTP 429 1")
	assert.Equal(t, "Done. Result: low", chat.Say("BASH echo $CLAUDE_EFFORT"))
}

func TestPlanModeIsNotLeftBehindByAFailover(t *testing.T) {
	spare := demoWith("ACPMUX_DEMO_SPARE")
	spare.Family = "other"
	c, chat := withFallback(t, spare)
	c.Do(messages.SetMode{SessionID: chat.ID, ModeID: "plan"})
	assert.Contains(t, chat.Send("LIMIT").Failure().Message, "hit your limit")
	assert.Empty(t, chat.Log(record.KindFailover))
	chat.Await(record.KindNote, "mode plan would not hold")
}

func TestWhichFailuresFailOver(t *testing.T) {
	for script, moves := range map[string]int{
		"HTTP 429": 1, "HTTP 401": 1, "EXIT 1": 1, "HTTP 400": 0,
		"SLEEP 0.01 THEN EXIT 1": 0, "SLEEP 0.01 THEN STDERR 0 at run (cli.js:401:17) rate limit THEN EXIT 1": 0,
	} {
		t.Run(script, func(t *testing.T) {
			_, chat := withFallback(t, demoWith())
			assert.Equal(t, messages.CodeInternal, chat.Send(script).Failure().Code, "it fails on either harness")
			assert.Len(t, chat.Log(record.KindFailover), moves)
			assert.Equal(t, []string{"failed"}, endings(t, chat))
		})
	}
}

func TestClaudeFailsOverWithItsConversation(t *testing.T) {
	r := rig.Claude(t)
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{
		"claude": messages.Harness{Kind: messages.KindClaude, Argv: []string{"claude"}, Env: map[string]string{"CLAUDE_CODE_MAX_RETRIES": "0"}, Fallback: "spare"},
		"spare":  messages.Harness{Kind: messages.KindClaude, Argv: []string{"claude"}, Env: map[string]string{"CLAUDE_CONFIG_DIR": "${home}/spare"}},
	}})
	chat := r.Up().Named("a")
	chat.Say("remember the walrus")
	assert.Equal(t, "end_turn", chat.Send("HTTP 429 1").Result().StopReason)
	assert.Equal(t, "spare", chat.Info().Harness)
	requests := r.Model.Requests()
	assert.True(t, requests[len(requests)-1].Contains("remember the walrus"), "the other account has no transcript, so it is told")
	assert.Equal(t, []string{"completed", "completed"}, endings(t, chat))
}

func TestClaudeAtItsLimitRepeatsNeitherAToolCallNorThePrompt(t *testing.T) {
	const withTool, plain = "BASH echo ran >>count THEN LIMIT 1", "LIMIT 1"
	for name, c := range map[string]struct{ prompt, spareConfig string }{
		"resumed after a tool call": {withTool, "${home}/.claude"},
		"retold after a tool call":  {withTool, "${home}/spare"},
		"resumed before any":        {plain, "${home}/.claude"},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.Claude(t)
			subscriber := map[string]string{"ANTHROPIC_API_KEY": "", "CLAUDE_CODE_OAUTH_TOKEN": "dummy", "CLAUDE_CONFIG_DIR": "${home}/.claude"}
			r.Configure(jsonx.Object{"harnesses": jsonx.Object{
				"claude": messages.Harness{Kind: messages.KindClaude, Argv: []string{"claude"}, Env: subscriber, Fallback: "spare"},
				"spare":  messages.Harness{Kind: messages.KindClaude, Argv: []string{"claude"}, Env: map[string]string{"CLAUDE_CONFIG_DIR": c.spareConfig}},
			}})
			chat := r.Up().Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
			assert.Equal(t, "end_turn", chat.Send(c.prompt).Result().StopReason)

			moves := values(t, chat.Log(record.KindFailover))
			require.Len(t, moves, 1)
			assert.Contains(t, moves[0].Str("reason"), "hit your 5-hour limit")
			requests := r.Model.Requests()
			history := requests[len(requests)-1].History
			assert.Equal(t, []string{c.prompt}, among(history, c.prompt), "the model has the prompt once")
			if c.prompt == withTool {
				assert.Equal(t, "ran\n", r.Read(r.Path("count")))
				assert.Equal(t, agent.GoOn, history[len(history)-1])
			}
		})
	}
}
