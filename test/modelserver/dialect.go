package modelserver

import (
	"fmt"
	"iter"
	"net/http"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// dialect is one model API. Scripts are read and planned in Anthropic's terms, and a dialect translates.
type dialect struct {
	// read translates a request's conversation.
	read func(conversation jsonx.Raw) ([]message, error)
	// shell is the agent's own form of a Bash call.
	shell func(command string) (tool string, input jsonx.Object)
	// mcp is the agent's name for a tool of an MCP server, and the namespace of that, if it has one.
	mcp func(server, tool string) (namespace, name string)
	// stream writes a reply.
	stream func(out events, r reply)
}

func dialectOf(path string) (d dialect, known bool) {
	switch {
	case path == "/v1/responses":
		return dialect{readResponses, codexShell, codexMCP, streamResponses}, true
	case path == "/v1/chat/completions":
		return dialect{readCompletions, openCodeShell, openCodeMCP, streamCompletions}, true
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return dialect{readGemini, geminiShell, geminiMCP, streamGemini}, true
	}
	return dialect{read: decode[[]message], stream: streamMessages}, path == "/v1/messages"
}

// rename gives calls of Bash and of MCP tools the agent's own form.
func (d dialect) rename(blocks []block) {
	for i, b := range blocks {
		if parts := strings.SplitN(b.Name, "__", 3); d.mcp != nil && len(parts) == 3 {
			blocks[i].Namespace, blocks[i].Name = d.mcp(parts[1], parts[2])
		}
		if d.shell != nil && b.Name == "Bash" {
			args, _ := decode[jsonx.Object](b.Input)
			tool, input := d.shell(fmt.Sprint(args["command"]))
			blocks[i].Name, blocks[i].Input = tool, jsonx.Must(input)
		}
	}
}

func decode[T any](data jsonx.Raw) (value T, err error) {
	if len(data) > 0 {
		err = jsonx.Unmarshal(data, &value)
	}
	return value, err
}

// events is a stream of server-sent events.
type events struct {
	w http.ResponseWriter
	// ending is called before the event that holds the count of output.
	ending func()
	// paced yields a text in pieces, as fast as the script says.
	paced func(text string) iter.Seq[string]
}

func (e events) write(format string, args ...any) {
	_, _ = fmt.Fprintf(e.w, format, args...)
	_ = http.NewResponseController(e.w).Flush()
}

func (e events) send(data jsonx.Object) { e.write("data: %s\n\n", jsonx.Must(data)) }

func (e events) sendTyped(kind string, data jsonx.Object) {
	data["type"] = kind
	e.write("event: %s\ndata: %s\n\n", kind, jsonx.Must(data))
}
