package messages

// MCPServer is one of the agent's MCP servers: "connected", "pending" or "failed".
type MCPServer struct {
	Name   string `json:"name"`
	Status string `json:"status"`
}

// ReconnectMCP restarts one MCP server of a chat's running agent. Result: [Empty].
type ReconnectMCP struct {
	SessionID string `json:"sessionId"`
	Server    string `json:"server"`
	// RequestID, a new UUID, makes it safe to repeat: the repeat gets the outcome of the first.
	RequestID string `json:"requestId,omitzero"`
}

// Method implements [Request].
func (ReconnectMCP) Method() string { return "_acpmux/mcp/reconnect" }
