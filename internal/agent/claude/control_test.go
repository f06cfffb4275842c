package claude

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func breakdown(u agent.Update) messages.ContextBreakdown {
	return lenient[messages.ContextBreakdown]([]byte(at(u.Body, "_meta", "acpmux", "contextBreakdown")))
}

func TestRecordedContext(t *testing.T) {
	u := replay(t, "context-usage")[0].updates(record.KindSessionInfo)[0]
	b := breakdown(u)
	assert.Equal(t, messages.ContextCategory{ID: "system_tools_deferred", Name: "System tools (deferred)", Tokens: 13078, Kind: "deferred"}, b.Categories[2])
	assert.Equal(t, []int64{17750, 1000000}, []int64{b.TotalTokens, b.MaxTokens})
	assert.Equal(t, []messages.MemoryFile{{Path: "/work-dir/CLAUDE.md", Type: "Project", Tokens: 6}}, b.MemoryFiles)
	assert.Equal(t, messages.Skill{Name: "dataviz", Tokens: 482}, b.Skills[0])
	assert.NotRegexp(t, "color|gridRows|isDeferred|source", string(u.Body))
}

func TestContextKeepsTheLargestRows(t *testing.T) {
	var rows []string
	for n := range 60 {
		rows = append(rows, fmt.Sprintf(`{"tokens":%d}`, n))
	}
	list := "[" + strings.Join(rows, ",") + "]"
	r := ready(t)
	r.send(agent.MeasureContext{})
	assert.JSONEq(t, `{"subtype":"get_context_usage","detail":"summary"}`, r.sent("request"))
	r.read(success(`{"categories":` + list + `,"mcpTools":` + list + `,"skills":{"tokens":0}}`))
	u := one[agent.Update](r)
	b := breakdown(u)
	require.Len(t, b.Categories, 50)
	require.Len(t, b.MCPTools, 50)
	assert.Equal(t, messages.ContextCategory{Tokens: 10, Kind: "used"}, b.Categories[0])
	assert.EqualValues(t, 59, b.MCPTools[0].Tokens)
	assert.Contains(t, string(u.Body), `"memoryFiles":[]`)
	assert.NotContains(t, string(u.Body), "skills")
}

func TestBadContextReplies(t *testing.T) {
	r := ready(t)
	r.send(agent.MeasureContext{})
	r.read(success(`{"totalTokens":1}`))
	r.send(agent.MeasureContext{})
	r.read(refusal("busy"))
	r.send(agent.MeasureContext{})
	r.read(refusal("Unsupported control request subtype: get_context_usage"))
	r.send(agent.MeasureContext{})
	assert.Len(t, r.stdin, 4, "initialize, and all but the one after it was said to be unsupported")
	assert.Empty(t, r.events)

	r.read(success(`{"memoryFiles":[{"path":"private`))
	assert.NotContains(t, one[agent.Noise](r).Text, "private")
}

func TestReconnect(t *testing.T) {
	const failed = `{"type":"system","subtype":"init","mcp_servers":[{"name":"db","status":"failed"}]}`
	r := ready(t)
	r.read(failed)
	r.send(agent.Reconnect{Key: "a", Server: "db"})
	assert.JSONEq(t, `{"subtype":"mcp_reconnect","serverName":"db"}`, r.sent("request"))
	r.read(refusal("Connection closed"))
	r.send(agent.ListServers{})
	r.read(success(`{"mcpServers":[{"name":"db","status":"failed","config":{"command":"x"}}]}`))
	r.send(agent.Reconnect{Key: "b", Server: "db"})
	r.read(success(`null`), failed)

	rows := agent.Servers{{Name: "db", Status: "failed"}}
	refused := agent.Answered{Key: "a", Err: &messages.Error{Code: messages.CodeInternal, Message: "Connection closed"}}
	assert.Equal(t, []agent.Event{rows, refused, rows, done("b"), rows}, r.events)
}

func TestUnansweredRequestsAreGivenUp(t *testing.T) {
	r := ready(t)
	r.send(agent.Reconnect{Key: "k", Server: "db"})
	for range 2 * patience {
		r.send(agent.MeasureContext{})
	}
	assert.Len(t, r.tr.(*translator).requests.waiting, patience)
	assert.Len(t, r.stdin, 2+2*patience, "silence is no refusal")
	assert.Equal(t, "Claude Code did not answer", one[agent.Answered](r).Err.Message)
}
