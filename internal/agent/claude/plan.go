package claude

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

func (t *translator) Plan() agent.Plan {
	plan := agent.Plan{
		Args: []string{
			"-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose",
			"--include-partial-messages", "--replay-user-messages", "--include-hook-events", "--permission-prompt-tool", "stdio",
		},
		Env: []string{"CLAUDE_CODE_STARTUP_FAILURE_RESULTS=1"},
	}
	if t.launch.Name != "" { // by which its SendMessage tool signs, and is reached
		plan.Env = append(plan.Env, "CLAUDE_CODE_SESSION_NAME="+t.launch.Name)
	}
	// Joined to its flag, a value that starts with a dash cannot pass for another flag.
	flag := func(name, value string) {
		if value != "" {
			plan.Args = append(plan.Args, name+"="+value)
		}
	}
	flag("--permission-mode", t.settings.mode)
	flag("--model", t.launch.Model)
	if t.settings.effort != defaultEffort {
		flag("--effort", t.settings.effort)
	}
	if t.launch.Lead { // they give no more rights than the chat has, and refuse by themselves under deny-all
		flag("--allowedTools", "mcp__"+agent.ToolServer)
	}
	flag("--resume", t.launch.Resume)
	if t.launch.Resume != "" && t.launch.Fork {
		plan.Args = append(plan.Args, "--fork-session")
		flag("--resume-session-at", t.launch.ForkAt)
	}
	if t.sessionID != t.launch.Resume {
		flag("--session-id", t.sessionID)
	}
	// Start reports a server that cannot be used.
	if servers, err := mcpServers(t.launch.MCPServers); err == nil && len(servers) > 0 {
		path := filepath.Join(t.launch.PrivateDir, "mcp-"+t.launch.Chat+".json")
		plan.Files = map[string][]byte{path: jsonx.Must(jsonx.Object{"mcpServers": servers})}
		flag("--mcp-config", path)
	}
	return plan
}

// mcpServer is an entry of Claude Code's MCP config.
type mcpServer struct {
	Type    string            `json:"type"`
	Command string            `json:"command,omitzero"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitzero"`
	Headers map[string]string `json:"headers,omitempty"`
}

type pairs []struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func (p pairs) byName() map[string]string {
	values := make(map[string]string, len(p))
	for _, pair := range p {
		values[pair.Name] = pair.Value
	}
	return values
}

// mcpServers converts ACP McpServer objects. Its errors quote no value that could be a secret.
func mcpServers(list []jsonx.Raw) (map[string]mcpServer, error) {
	servers := map[string]mcpServer{}
	for i, raw := range list {
		var s struct {
			Type    string   `json:"type"`
			Name    string   `json:"name"`
			Command string   `json:"command"`
			Args    []string `json:"args"`
			Env     pairs    `json:"env"`
			URL     string   `json:"url"`
			Headers pairs    `json:"headers"`
		}
		if jsonx.Unmarshal(raw, &s) != nil {
			return nil, fmt.Errorf("mcpServers[%d] is not an MCP server: args is a list of strings, env and headers are lists of {name, value}", i)
		}
		if s.Name == "" {
			return nil, fmt.Errorf("mcpServers[%d] has no name", i)
		}
		if _, taken := servers[s.Name]; taken {
			return nil, fmt.Errorf("two MCP servers are named %q", s.Name)
		}
		switch transport := cmp.Or(s.Type, "stdio"); transport {
		case "stdio":
			if s.Command == "" {
				return nil, fmt.Errorf("MCP server %q has no command", s.Name)
			}
			servers[s.Name] = mcpServer{Type: transport, Command: s.Command, Args: s.Args, Env: s.Env.byName()}
		case "http", "sse":
			if s.URL == "" {
				return nil, fmt.Errorf("MCP server %q has no url", s.Name)
			}
			servers[s.Name] = mcpServer{Type: transport, URL: s.URL, Headers: s.Headers.byName()}
		default:
			return nil, fmt.Errorf("MCP server %q has type %q: use stdio, http or sse", s.Name, transport)
		}
	}
	return servers, nil
}
