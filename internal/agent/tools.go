package agent

import "github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"

// ToolServer is the name of the MCP server that a lead has.
const ToolServer = "acpmux"

// ToolNames lists its tools.
func ToolNames() []string {
	return []string{"list_chats", "read_chat", "send_message", "spawn_chat", "stop_chat", "wait_for"}
}

// A ToolHost is a [Translator] whose own protocol carries the messages of the [ToolServer], so that this needs no process.
// What the agent sends to the server is in [Output.ToTools].
type ToolHost interface {
	// FromTools takes one JSON-RPC message of the server.
	FromTools(message jsonx.Raw, out *Output)
}
