package chat_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func inTurn(t *testing.T) *world {
	w := newWorld(t)
	require.True(t, w.do("create") && w.do("agent ready") && w.do("prompt a"))
	return w
}

func TestTheQueueIsBounded(t *testing.T) {
	w := inTurn(t)
	for range 1000 {
		w.chat.Prompt(chat.Ticket{}, chat.Caller{}, chat.Prompt{Blocks: messages.Text("more")})
	}
	w.do("prompt b")
	assert.Contains(t, w.out[len(w.out)-1], "reason=queue_full")
	assert.Equal(t, 1000, w.chat.Summary().Queued)
}

func TestPendingPermissionsAreBounded(t *testing.T) {
	w := inTurn(t)
	for i := range 257 {
		w.do(fmt.Sprintf("agent asks k%d edit", i))
	}
	assert.Equal(t, "send Decide Key=k256", w.out[len(w.out)-1])
	assert.Equal(t, 256, w.chat.Summary().PendingPermissions)
}

func TestAnOldPromptIDIsAnsweredFromTheLog(t *testing.T) {
	w := inTurn(t)
	for i := range 64 {
		require.True(t, w.do("agent ends") && w.do(fmt.Sprint("prompt p", i)))
	}
	require.True(t, w.do("agent ends"))
	require.False(t, w.chat.Knows("a"))
	require.True(t, w.chat.Knows("p0"))
	w.do("prompt a")
	assert.Contains(t, w.out[len(w.out)-1], "promptId=a stopReason=end_turn status=completed duplicate=true")
}

func TestUpdatesShapeTheSummaryAlikeLiveAndReplayed(t *testing.T) {
	w := inTurn(t)
	usage := `{"sessionUpdate":"usage_update","used":5}`
	w.carryOut(w.chat.Hear([]agent.Event{
		agent.Update{Kind: record.KindMessageChunk, Text: "aside", Subagent: "s", Meta: jsonx.Raw(`{"acpmux":{"subagent":"s"}}`)},
		agent.Update{Kind: record.KindThoughtChunk, Text: "hmm"},
		agent.Update{Kind: record.KindMessageChunk, Text: strings.Repeat("é", 100)},
		agent.Update{Kind: record.KindUsage, Body: jsonx.Raw(usage)},
		agent.Update{Kind: record.KindMessageChunk, Text: strings.Repeat("é", 100)},
		agent.Update{Kind: record.KindSessionInfo, Body: jsonx.Raw(`{"title":" Two\n lines "}`)},
		agent.Servers{{Name: "files", Status: "connected"}},
	}))
	detail := w.chat.Detail()
	assert.Equal(t, strings.Repeat("é", 160), detail.Preview)
	assert.Equal(t, "Two lines", detail.Title)
	assert.JSONEq(t, usage, string(detail.Usage))
	assert.Len(t, detail.MCPServers, 1)
	w.checkReplay(0)
}

func TestPolicyFor(t *testing.T) {
	person, other := chat.Caller{}, chat.Caller{Chat: &messages.Summary{Policy: messages.PolicyApproveReads}}
	for _, c := range []struct {
		caller             chat.Caller
		asked, usual, want messages.Policy
	}{
		{person, "approve-all", "ask", "approve-all"},
		{person, "", "approve-all", "approve-all"},
		{other, "", "ask", "ask"},
		{other, "", "approve-all", "approve-reads"},
		{other, "approve-edits", "ask", ""},
	} {
		got, err := chat.PolicyFor(c.caller, c.asked, c.usual)
		assert.Equal(t, c.want, got)
		assert.Equal(t, c.want == "", err != nil)
	}
}
