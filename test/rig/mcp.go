package rig

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// mcpServerArg makes the test binary an MCP server.
const mcpServerArg = "mcp-server"

// Health is what an [MCPServer] does when it is started.
type Health string

// A healthy server has three tools. ping answers with its argument text, or else "pong". picture answers with a PNG.
// ask puts its arguments to the person as an elicitation, and answers with what came back.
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
	var asking jsonx.Raw // the id of the call that waits for the person
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var request Value
		if jsonx.Unmarshal(lines.Bytes(), &request) != nil || !request.Has("id") {
			continue
		}
		id := jsonx.Fields(lines.Bytes())["id"]
		switch method, tool := request.Str("method"), request.Str("params.name"); {
		case method == "initialize":
			sendMCP(id, jsonx.Object{"result": jsonx.Object{
				"protocolVersion": request.Str("params.protocolVersion"),
				"capabilities":    jsonx.Raw(`{"tools":{}}`), "serverInfo": jsonx.Raw(`{"name":"rig","version":"1"}`),
			}})
		case method == "tools/list":
			sendMCP(id, jsonx.Object{"result": jsonx.Raw(mcpTools)})
		case method == "": // the answer to an elicitation
			sendContent(asking, messages.Text(string(jsonx.Fields(lines.Bytes())["result"])))
		case method != "tools/call":
			sendMCP(id, jsonx.Object{"error": jsonx.Raw(`{"code":-32601,"message":"no such method"}`)})
		case tool == "ask":
			asking = id
			sendMCP(jsonx.Raw(`"ask"`), jsonx.Object{
				"method": "elicitation/create", "params": jsonx.Fields(jsonx.Fields(lines.Bytes())["params"])["arguments"],
			})
		case tool == "picture":
			sendContent(id, []messages.Block{{Type: "image", MimeType: "image/png", Data: picture()}})
		default:
			sendContent(id, messages.Text(cmp.Or(request.Str("params.arguments.text"), "pong")))
		}
	}
	return 0
}

const mcpTools = `{"tools":[{"name":"ping","description":"Answers pong","inputSchema":{"type":"object"}},` +
	`{"name":"picture","description":"Draws","inputSchema":{"type":"object"}},{"name":"ask","description":"Asks","inputSchema":{"type":"object"}}]}`

func sendMCP(id jsonx.Raw, message jsonx.Object) {
	message["jsonrpc"], message["id"] = "2.0", id
	fmt.Printf("%s\n", jsonx.Must(message))
}

func sendContent(id jsonx.Raw, content []messages.Block) {
	sendMCP(id, jsonx.Object{"result": jsonx.Object{"content": content}})
}

// picture is a black PNG of 48 by 32 pixels, in base64.
func picture() string {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 48, 32))) // a buffer takes all
	return base64.StdEncoding.EncodeToString(file.Bytes())
}
