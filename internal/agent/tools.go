package agent

import "github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"

// ToolServer is the name of the MCP server that a lead has.
const ToolServer = "acpmux"

// A ToolHost is a [Translator] whose own protocol carries the messages of the [ToolServer], so that this needs no process.
// What the agent sends to the server is in [Output.ToTools].
type ToolHost interface {
	// FromTools takes one JSON-RPC message of the server.
	FromTools(message jsonx.Raw, out *Output)
}
