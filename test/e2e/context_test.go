package e2e

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func demoWith(env ...string) messages.Harness {
	h := messages.Harness{Kind: messages.KindClaude, Argv: []string{rig.Binary(), "demo-agent"}, Env: map[string]string{}}
	for _, name := range env {
		h.Env[name] = "1"
	}
	return h
}

func TestClaudeBreakdownFollowsTheAnswerAndSurvivesARestart(t *testing.T) {
	r := rig.Claude(t)
	notes := r.Write(r.Path("CLAUDE.md"), "Keep every answer short and plain.\n")
	chat := r.Up().Named("a")
	assert.Nil(t, chat.Info().ContextBreakdown)
	chat.Say("hello")
	live := chat.Await(record.KindSessionInfo, "contextBreakdown")
	assert.Greater(t, live.Seq, chat.Await(record.KindTurnResult).Seq)

	breakdown := chat.Info().ContextBreakdown
	require.NotNil(t, breakdown)
	assert.JSONEq(t, string(jsonx.Must(breakdown)), rig.Decode[rig.Value](t, live.Msg).At("params.update._meta.acpmux.contextBreakdown").String())
	assert.Positive(t, breakdown.TotalTokens)
	assert.Greater(t, breakdown.MaxTokens, breakdown.TotalTokens)
	assert.NotEmpty(t, breakdown.Categories)
	require.Len(t, breakdown.MemoryFiles, 1)
	assert.Equal(t, notes, breakdown.MemoryFiles[0].Path)
	assert.NotContains(t, string(jsonx.Must(chat.Log())), "gridRows")
	for _, request := range r.Model.Requests() {
		assert.NotContains(t, request.Path, "count_tokens", "the summary costs no call")
	}

	for _, stop := range []func(){r.Crash, func() { r.SignalDaemon(syscall.SIGTERM) }} {
		stop()
		c := r.Up()
		assert.Equal(t, breakdown, c.Find("a").Info().ContextBreakdown)
		attached := rig.Ask[messages.Attached](c, messages.Attach{SessionID: "a"}).Session
		assert.Equal(t, breakdown, attached.ContextBreakdown)
		assert.Zero(t, attached.AgentPID)
	}
}

func TestBreakdownStaysNullWhenTheAgentRefuses(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{"old": demoWith("ACPMUX_DEMO_NO_CONTEXT")}})
	chat := r.Up().Create(messages.ChatOptions{Harness: "old", Name: "a"})
	chat.Say("SAY one")
	assert.Equal(t, "two", chat.Say("SAY two")) // the refusal came before this
	shaped(t, r.Wire().Call("_acpmux/info", `{"sessionId":"a"}`), `{"contextBreakdown":null}`)
	assert.Empty(t, chat.Log(record.KindSessionInfo))
}
