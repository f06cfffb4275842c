package acp

import (
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// content makes a prompt's blocks, if the agent takes them all.
func (p *peer) content(blocks []messages.Block, fromAgent bool) ([]any, *messages.Error) {
	needs := map[string]string{"image": "image", "audio": "audio", "resource": "embeddedContext"}
	var content []any
	for _, b := range blocks {
		if capability := needs[b.Type]; capability != "" && !offered(p.prompts[capability]) {
			return nil, rpcerr.Params("prompt.unsupported", "the agent takes no %s in a prompt: it lacks the capability %s", b.Type, capability)
		}
		if fromAgent && strings.HasPrefix(strings.TrimSpace(b.Text), "/") {
			b.Text = "Message from another agent:\n" + b.Text // only the person runs slash commands
		}
		content = append(content, withRequired(b))
	}
	return content, nil
}

// withRequired puts back the fields that ACP requires even when they are empty.
func withRequired(b messages.Block) any {
	var name string
	var value any = ""
	switch {
	case b.Type == "text" && b.Text == "":
		name = "text"
	case b.Type == "resource_link" && b.Name == "":
		name, value = "name", b.URI
	case b.Resource != nil && b.Resource.Text == "" && b.Resource.Blob == "":
		name, value = "resource", jsonx.Object{"uri": b.Resource.URI, "text": ""}
	default:
		return b
	}
	block := jsonx.Lenient[fields](jsonx.Must(b))
	block[name] = jsonx.Must(value)
	return block
}
