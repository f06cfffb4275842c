package claude

import (
	"cmp"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// maxToolCalls bounds the requests that a lead's tools have yet to answer.
const maxToolCalls = 64

// toolMessage is a JSON-RPC message for an MCP server that we host.
type toolMessage struct {
	Server  string    `json:"server_name"`
	Message jsonx.Raw `json:"message"`
}

type rpcHead struct {
	ID     jsonx.Raw `json:"id"`
	Method string    `json:"method"`
}

// onToolMessage leaves a request open until the server answers it. Claude Code wants a reply to any other message too.
func (t *translator) onToolMessage(key string, m *toolMessage, out *agent.Output) {
	head := lenient[rpcHead](m.Message)
	isRequest := head.Method != "" && len(head.ID) > 0
	if !t.launch.Lead || m.Server != agent.ToolServer || isRequest && len(t.toolCalls) >= maxToolCalls {
		decline(key, "mcp_message", out)
		return
	}
	out.ToTools = append(out.ToTools, m.Message)
	if isRequest {
		t.toolCalls[string(head.ID)] = key
	} else {
		respondForTools(key, jsonx.Raw(`{"jsonrpc":"2.0","id":0,"result":{}}`), out)
	}
}

// FromTools implements [agent.ToolHost]. The server only ever answers.
func (t *translator) FromTools(message jsonx.Raw, out *agent.Output) {
	head := lenient[rpcHead](message)
	if key, open := t.toolCalls[string(head.ID)]; open {
		delete(t.toolCalls, string(head.ID))
		respondForTools(key, message, out)
	}
}

func respondForTools(key string, message jsonx.Raw, out *agent.Output) {
	respond(key, jsonx.Object{"subtype": "success", "response": jsonx.Object{"mcp_response": message}}, out)
}

// teamTarget ends the title of a call of a lead's tool with the chat that it is about, if it names one.
func teamTarget(tool string, in input) string {
	const longest = 64
	chat := cmp.Or(in.text("name"), in.text("to"), in.text("chat"))
	if !strings.HasPrefix(tool, "mcp__"+agent.ToolServer+"__") || chat == "" {
		return ""
	}
	return " " + jsonx.Head(chat, longest)
}
