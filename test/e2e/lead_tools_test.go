package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/modelserver"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestClaudeWaitsForAHelperThroughRestarts(t *testing.T) {
	r := rig.Claude(t)
	r.Configure(jsonx.Object{"agentTools": true, "agentGraceMs": 60000})
	lead := r.Up().Named("boss")
	assert.Contains(t, lead.Say("AGENT MCP acpmux list_chats"), "mcp__acpmux__list_chats")
	assert.Contains(t, r.Model.Requests()[0].Tools, "mcp__acpmux__spawn_chat", "they are loaded from the start")
	assert.Equal(t, []messages.MCPServer{{Name: "acpmux", Status: "connected"}}, lead.Info().MCPServers)
	assert.Empty(t, r.Processes("team-tools"))
	r.OK("mcp", "reconnect", "boss", "acpmux")

	script := `MCP acpmux spawn_chat {"name":"a","prompt":"GATE work"} THEN MCP acpmux wait_for THEN GATE read`
	lead.Send(script)
	lead.Await(record.KindToolCall, "wait_for")
	r.SignalDaemon(syscall.SIGKILL)
	r.StartDaemon()
	r.OK("daemon", "restart")
	r.Model.Open("work")
	read, _ := r.Model.Await(r.Context(), func(request modelserver.Request) bool { return request.Prompt == script && request.Step == 2 })
	assert.Equal(t, 1, strings.Count(read.Messages, "Waiting. Passed."), read.Results)

	lead = r.Dial().Follow("boss")
	r.Model.Open("read")
	lead.Say("SAY next")
	assert.Equal(t, 3, lead.Info().TurnCount, "the result has opened none")
	assert.Len(t, r.Model.Runs("GATE work"), 1)
}

func TestTheFlagOutranksAgentTools(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"agentTools": true})
	assert.Contains(t, r.OK("run", "-m", "demo", "--lead=false", "TEAM list_chats"), "This chat has no tools")
}
