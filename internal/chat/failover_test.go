package chat_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
)

func played(t *testing.T, script string) *world {
	w := newWorld(t)
	for in := range strings.SplitSeq(script, ";") {
		require.True(t, w.do(in), in)
	}
	return w
}

func TestTheErrorsThatFailOver(t *testing.T) {
	for text, want := range map[string]string{
		"Usage limit reached": "spare", "rate_limit_error": "spare", "You reached your\nweekly limit": "spare", "API Error: 429": "spare",
		"Please run /login": "spare", "Invalid API key": "spare", "request 14290 failed": "main", "over the size limit": "main",
	} {
		w := played(t, "create fallback; agent ready; prompt a")
		w.carryOut(w.chat.Hear([]agent.Event{agent.TurnEnded{PromptID: "a", Err: rpcerr.Internal("agent_error", "%s", text)}}))
		assert.Equal(t, want, w.chat.Row.Harness, text)
	}
}

func TestRecapTellsWhatTheAgentHadRead(t *testing.T) {
	w := played(t, `create; agent ready; prompt a; agent says one; prompt s steer; prompt t steer; withdraw t; agent gives-back;
		agent says two; agent reads; agent says three; agent ends; prompt b; agent says half`)
	recap := chat.Recap(w.log, "b")
	require.Len(t, recap, 1)
	assert.Contains(t, recap[0].Text, ":\n\nUser: do a\n\nAssistant: onetwo\n\nUser: do s\n\nAssistant: three\n\nThe new message")
}

func TestRecapKeepsTheSteersThatTheFirstTryRead(t *testing.T) {
	w := played(t, "create; agent ready; prompt a; agent says half; prompt s steer")
	assert.Empty(t, chat.Recap(w.log, "a"))
	require.True(t, w.do("agent reads"))
	assert.Contains(t, chat.Recap(w.log, "a")[0].Text, ":\n\nUser, adding to the new message: do s\n\nThe new message")
}

func TestRecapKeepsTheEndOfALongConversation(t *testing.T) {
	w := played(t, "create; agent ready; prompt a; agent says "+strings.Repeat("é", 20_000)+" end; agent ends; prompt b")
	text := chat.Recap(w.log, "b")[0].Text
	assert.Less(t, len(text), 25<<10)
	assert.Contains(t, text, "éend")
	assert.True(t, utf8.ValidString(text))
}
