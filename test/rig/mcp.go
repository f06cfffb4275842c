package rig

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// mcpServerArg makes the test binary an MCP server.
const mcpServerArg = "mcp-server"

// Health is what an [MCPServer] does when it is started.
type Health string

// A healthy server has one tool, ping, which answers with its argument text, or else "pong".
const (
	Healthy Health = "healthy"
	Broken  Health = "broken" // it exits
	Hung    Health = "hung"   // it answers nothing
)

// MCPServer is a stdio MCP server for the real agent.
type MCPServer struct {
	// Config is its entry in a new chat's mcpServers.
	Config jsonx.Raw
	file   string
	rig    *Rig
}

// MCPServer describes a server. The agent starts it.
func (r *Rig) MCPServer(name string, health Health) *MCPServer {
	r.t.Helper()
	self, err := os.Executable()
	require.NoError(r.t, err)
	s := &MCPServer{file: filepath.Join(r.Dir, "mcp-"+name), rig: r}
	s.Config = jsonx.Must(jsonx.Object{"name": name, "command": self, "args": []string{mcpServerArg, s.file}, "env": []string{}})
	s.Set(health)
	return s
}

// Set applies from the server's next start.
func (s *MCPServer) Set(health Health) { s.rig.Write(s.file, string(health)) }

func serveMCP(healthFile string) int {
	switch health, _ := os.ReadFile(healthFile); Health(health) {
	case Healthy:
	case Hung:
		_, _ = io.Copy(io.Discard, os.Stdin)
		return 0
	default:
		return 1
	}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request Value
		if jsonx.Unmarshal(lines.Bytes(), &request) != nil || !request.Has("id") {
			continue
		}
		answer := `"error":{"code":-32601,"message":"no such method"}`
		switch request.Str("method") {
		case "initialize":
			answer = fmt.Sprintf(`"result":{"protocolVersion":%s,"capabilities":{"tools":{}},"serverInfo":{"name":"rig","version":"1"}}`,
				request.At("params.protocolVersion"))
		case "tools/list":
			answer = `"result":{"tools":[{"name":"ping","description":"Answers pong","inputSchema":{"type":"object"}}]}`
		case "tools/call":
			answer = fmt.Sprintf(`"result":{"content":[{"type":"text","text":%s}]}`, jsonx.Must(cmp.Or(request.Str("params.arguments.text"), "pong")))
		}
		fmt.Printf(`{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.At("id"), answer)
	}
	return 0
}
