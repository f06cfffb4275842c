package messages

// The statuses of an [MCPServer].
const (
	ServerConnected = "connected"
	ServerPending   = "pending"
	ServerFailed    = "failed"
	ServerStopped   = "stopped" // the agent is not running
	ServerUnknown   = "unknown" // the agent has started again, and has not reported it yet
)

// MCPServer is one of the agent's MCP servers.
type MCPServer struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	// ReconnectError says why the last reconnect failed, until the server connects or the agent ends.
	ReconnectError string `json:"reconnectError,omitzero"`
}

// ListMCP asks a chat's agent how its MCP servers stand now. It starts no process. Result: [MCPList].
type ListMCP struct {
	SessionID string `json:"sessionId"`
}

// Method implements [Request].
func (ListMCP) Method() string { return "_acpmux/mcp/list" }

// MCPList is what is known of a chat's MCP servers.
type MCPList struct {
	Servers []MCPServer `json:"mcpServers"`
	// Unconfirmed says why the agent has not confirmed the list just now. An empty list then does not mean that there are none.
	Unconfirmed string `json:"unconfirmed,omitzero"`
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
