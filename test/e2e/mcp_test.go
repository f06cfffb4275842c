package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestClaudeRepairedMCPServerReconnects(t *testing.T) {
	r := rig.Claude(t)
	c, server := r.Up(), r.MCPServer("flaky", rig.Broken)
	chat := c.Create(messages.ChatOptions{Policy: messages.PolicyApproveAll}, server)
	failed, connected := []messages.MCPServer{{Name: "flaky", Status: "failed"}}, []messages.MCPServer{{Name: "flaky", Status: "connected"}}
	chat.Say("hello")
	chat.Await(record.KindSessionInfo) // a later change could take the place of the awaited one
	require.Equal(t, failed, chat.Info().MCPServers)
	reconnect := messages.ReconnectMCP{SessionID: chat.ID, Server: "flaky"}
	refusal := c.Refused(reconnect)
	assert.Equal(t, messages.CodeInternal, refusal.Code)
	assert.Contains(t, refusal.Message, "Connection closed")

	watcher := r.Dial()
	watcher.Do(messages.WatchChats{})
	server.Set(rig.Healthy)
	c.Do(reconnect)
	assert.Equal(t, connected, chat.Info().MCPServers)
	assert.Equal(t, connected, rig.Await(watcher, func(e *messages.ChatChanged) bool { return e.Kind == record.KindTools }).Session.MCPServers)
	chat.Await(record.KindTools, `"reconnected":"flaky"`)
	assert.Contains(t, chat.Say("MCP flaky ping"), "pong")

	server.Set(rig.Broken)
	assert.Equal(t, messages.CodeInternal, c.Refused(reconnect).Code)
	broken := rig.Ask[messages.MCPList](c, messages.ListMCP{SessionID: chat.ID}).Servers[0]
	assert.Equal(t, "failed", broken.Status, "a failed reconnect breaks a healthy server")
	assert.Contains(t, broken.ReconnectError, "Connection closed")
}

func TestMCPReconnectRefusals(t *testing.T) {
	r, w := connect(t)
	create(r, w, "a")
	w.Result(prompt(w, "a", "p", "MCP tracker refuse"))
	refused := func(chat, server string) rig.Value {
		return w.Refused("_acpmux/mcp/reconnect", `{"sessionId":%q,"server":%q}`, chat, server)
	}
	shaped(t, refused("a", ""), `{"code":-32602}`)
	shaped(t, refused("a", "unlisted"), `{"code":-32002}`)
	shaped(t, refused("missing", "docs"), `{"code":-32002}`)
	shaped(t, refused("a", "tracker"), `{"code":-32603}`)
	for _, server := range []string{"docs", "tracker", "tracker"} {
		assert.Equal(t, "{}", w.Call("_acpmux/mcp/reconnect", `{"sessionId":"a","server":%q}`, server).String())
	}
	shaped(t, logged(w, "a", `"tools"`), `[{"msg":{"reported":true}},{"msg":{"mcpServers":[{},{"status":"failed"}]}},{"msg":{"reconnected":"tracker"}}]`)

	w.Call("_acpmux/kill", `{"sessionId":"a"}`)
	shaped(t, refused("a", "unlisted"), `{"code":-32002}`)
	shaped(t, refused("a", "docs"), `{"code":-32602}`)
	shaped(t, w.Call("_acpmux/info", `{"sessionId":"a"}`), `{"status":"closed"}`)
	r.AssertGone("demo-agent")
}

func TestPendingReconnectEndsWithItsAgent(t *testing.T) {
	r := rig.Demo(t)
	c := r.Up()
	chat := c.Named("a")
	chat.Say("MCP tracker hang 600")
	pending, err := c.Start(r.Context(), messages.ReconnectMCP{SessionID: chat.ID, Server: "tracker"})
	require.NoError(t, err)
	chat.KillAgent()
	var refusal *messages.Error
	require.ErrorAs(t, pending.Wait(r.Context(), nil), &refusal)
	assert.Equal(t, messages.CodeInternal, refusal.Code)
	assert.Contains(t, chat.Info().MCPServers, messages.MCPServer{Name: "tracker", Status: "stopped"})
}

func TestSilentReconnectFailsAfterItsBound(t *testing.T) {
	c := rig.Demo(t).Up()
	chat := c.Named("a")
	chat.Say("MCP docs hang 32")
	asked := time.Now()
	refusal := c.Refused(messages.ReconnectMCP{SessionID: chat.ID, Server: "docs"})
	assert.GreaterOrEqual(t, time.Since(asked), 30*time.Second)
	assert.Equal(t, messages.CodeInternal, refusal.Code)
	assert.NotContains(t, refusal.Message, "Connection timed out", "the agent's own answer comes later")
	chat.Await(record.KindTools, `{"name":"docs","status":"failed"`)
	assert.Contains(t, chat.Info().MCPServers, messages.MCPServer{Name: "docs", Status: "failed", ReconnectError: refusal.Message})
	c.Do(messages.ReconnectMCP{SessionID: chat.ID, Server: "docs"})
}

// hangReconnect runs a command on the real agent, steers it, and then blocks the agent's input for 8 s.
func hangReconnect(t *testing.T, r *rig.Rig) (c *rig.Client, turn, steer *rig.Sent, endStep func() error) {
	t.Helper()
	r.Env = append(r.Env, "MCP_TIMEOUT=8000")
	c, server := r.Up(), r.MCPServer("stuck", rig.Broken)
	chat := c.Create(messages.ChatOptions{Name: "a", Policy: messages.PolicyApproveAll}, server)
	turn, end := newStep(t, r).begin(chat)
	t.Cleanup(func() { _ = end.Close() })
	steer = chat.Steer("waiting words")
	server.Set(rig.Hung)
	_, err := c.Start(r.Context(), messages.ReconnectMCP{SessionID: chat.ID, Server: "stuck"})
	require.NoError(t, err)
	require.Eventually(t, func() bool { return len(r.Processes(" mcp-server ")) > 0 }, rig.Patience, rig.Poll)
	return c, turn, steer, end.Close
}

func TestClaudeWithdrawBehindAReconnectSucceedsLate(t *testing.T) {
	r := rig.Claude(t)
	_, turn, steer, endStep := hangReconnect(t, r)
	edit := steer.Edit(messages.OpWithdraw)
	assert.True(t, edit.Pending && !edit.OK, "%+v", edit)
	assert.Equal(t, "withdrawn", steer.Result().StopReason)
	require.NoError(t, endStep())
	turn.Reply()
	assert.False(t, r.Model.Saw("waiting words"))
}

func TestClaudeWithdrawBehindAReconnectIsLostTruthfully(t *testing.T) {
	r := rig.Claude(t)
	c, turn, steer, endStep := hangReconnect(t, r)
	withdraw, err := c.Start(r.Context(), messages.EditQueue{SessionID: "a", Op: messages.OpWithdraw, PromptID: steer.PromptID})
	require.NoError(t, err)
	require.NoError(t, endStep())
	var edit messages.QueueEdited
	require.NoError(t, withdraw.Wait(r.Context(), &edit))
	assert.False(t, edit.OK)
	assert.Equal(t, "steered", steer.Result().StopReason)
	assert.Contains(t, turn.Reply(), "Steer: waiting words")
}

func TestClaudeCancelBehindAReconnectKeepsTheProcess(t *testing.T) {
	r := rig.Claude(t)
	r.Configure(map[string]any{"cancelTimeoutMs": 4000})
	c, turn, _, _ := hangReconnect(t, r)
	chat := c.Find("a")
	pid := chat.Info().AgentPID
	c.Do(messages.Cancel{SessionID: "a"})
	assert.Equal(t, "cancelled", turn.Result().StopReason)
	assert.Equal(t, "next", chat.Say("SAY next"))
	assert.Equal(t, pid, chat.Info().AgentPID)
	assert.Equal(t, []string{"waiting words"}, queuedWords(chat))
	assert.False(t, r.Model.Saw("waiting words"))
}
