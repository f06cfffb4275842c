package messages

// ContextBreakdown says what fills an agent's context. Each list keeps its 50 largest rows.
type ContextBreakdown struct {
	Categories  []ContextCategory `json:"categories"`
	TotalTokens int64             `json:"totalTokens"`
	MaxTokens   int64             `json:"maxTokens"`
	MemoryFiles []MemoryFile      `json:"memoryFiles"`
	MCPTools    []MCPTool         `json:"mcpTools"`
	Skills      []Skill           `json:"skills,omitempty"`
}

// ContextCategory is one share of the context. Kind is "used", "free", "buffer" or "deferred".
type ContextCategory struct {
	ID     string `json:"id,omitzero"`
	Name   string `json:"name"`
	Tokens int64  `json:"tokens"`
	Kind   string `json:"kind"`
}

// MemoryFile is a file of instructions in the context.
type MemoryFile struct {
	Path   string `json:"path"`
	Type   string `json:"type"`
	Tokens int64  `json:"tokens"`
}

// MCPTool is the description of an MCP server's tool in the context.
type MCPTool struct {
	Name       string `json:"name"`
	ServerName string `json:"serverName"`
	Tokens     int64  `json:"tokens"`
}

// Skill is the description of a skill in the context.
type Skill struct {
	Name   string `json:"name"`
	Tokens int64  `json:"tokens"`
}
