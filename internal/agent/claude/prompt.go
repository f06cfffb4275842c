package claude

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (t *translator) sendPrompt(c agent.Prompt, out *agent.Output) {
	content, err := promptContent(c.Blocks)
	if err != nil {
		out.Emit(agent.TurnEnded{PromptID: c.PromptID, Err: invalid(err.Error())})
		return
	}
	if !t.admit(c, out) {
		return
	}
	// Never the prompt's id: Claude Code silently drops a uuid that it has seen, even in an earlier process.
	t.prompt = &prompt{id: c.PromptID, uuid: uuidFor(c.TurnID, c.PromptID, string(c.Try)), slash: strings.HasPrefix(content[len(content)-1].Text, "/")}
	if t.prompt.slash && t.reported.tasks > 0 { // a /clear would take their spend with it
		t.readMeter(out)
	}
	if c.Try == agent.Anew { // it fails, and does no harm, if the first try left nothing
		was := cmp.Or(c.Replaces, record.Sending{TurnID: c.TurnID, PromptID: c.PromptID})
		t.request(jsonx.Object{"subtype": "rewind_conversation", "target_message_uuid": uuidFor(was.TurnID, was.PromptID, was.Try)}, unheeded, out)
	}
	line := userLine(t.prompt.uuid, content, c.FromAgent)
	if t.busy() {
		// Or it would join Claude Code's own turn as a steer, and lose its PDFs.
		line["priority"] = "later"
	} else {
		t.stream = stream{}
	}
	out.Write(line)
}

// uuidFor makes the uuid of a message of ours. It is of version 5, and Claude Code's own are of version 4.
func uuidFor(names ...string) string {
	return uuid.NewSHA1(uuid.NameSpaceURL, jsonx.Must(names)).String()
}

// Sent reports whether a message in a transcript, by its uuid, is one that a chat sent.
func Sent(id string) bool {
	parsed, err := uuid.Parse(id)
	return err == nil && parsed.Version() == 5
}

func userLine(id string, content []promptBlock, fromAgent bool) jsonx.Object {
	message := jsonx.Object{"role": "user", "content": content}
	if len(content) == 1 && content[0].Type == "text" {
		message["content"] = content[0].Text
	}
	line := jsonx.Object{"type": "user", "uuid": id, "message": message, "parent_tool_use_id": nil}
	if fromAgent {
		line["client_composed"] = true // runs no slash command
	} else {
		line["origin"] = jsonx.Object{"kind": "human"}
	}
	return line
}

type promptBlock struct {
	Type   string `json:"type"`
	Text   string `json:"text,omitzero"`
	Source source `json:"source,omitzero"`
}

type source struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      string `json:"data"`
}

func promptContent(blocks []messages.Block) ([]promptBlock, error) {
	var content []promptBlock
	for _, b := range blocks {
		if b.Type == "text" && strings.TrimSpace(b.Text) == "" {
			continue // the API refuses a blank block
		}
		block, err := convertBlock(b)
		if err != nil {
			return nil, err
		}
		content = append(content, block)
	}
	if len(content) == 0 {
		return nil, errors.New("the prompt is empty")
	}
	if len(content) > 1 && blocks[0].Type == "text" && expandable().MatchString(blocks[0].Text) {
		return append(content[1:], content[0]), nil
	}
	return content, nil
}

// expandable matches words with a slash command or the mention of a file. Claude Code looks for those only in a prompt's last block.
var expandable = lazy.Regexp(`^/|(^|\s)@\S`)

func convertBlock(b messages.Block) (promptBlock, error) {
	switch {
	case b.Type == "text":
		return plainText(b.Text), nil
	case b.Type == "image" && b.Data != "":
		return attachment("image", b.MimeType, b.Data), nil
	case (b.Type == "resource_link" || b.Type == "image") && b.URI != "":
		return plainText(fmt.Sprintf("[%s](%s)", cmp.Or(b.Name, b.Title, b.URI), b.URI)), nil
	case b.Type == "resource" && b.Resource != nil:
		return convertResource(b.Resource)
	}
	return promptBlock{}, fmt.Errorf("a %q block is empty, or of a type that Claude Code does not take", b.Type)
}

func convertResource(r *messages.Resource) (promptBlock, error) {
	text := r.Text
	switch {
	case r.Blob == "":
	case r.MimeType == "application/pdf":
		return attachment("document", r.MimeType, r.Blob), nil
	case strings.HasPrefix(r.MimeType, "image/") && r.MimeType != "image/svg+xml":
		return attachment("image", r.MimeType, r.Blob), nil
	default:
		data, err := base64.StdEncoding.DecodeString(r.Blob)
		if err != nil || !utf8.Valid(data) {
			return promptBlock{}, fmt.Errorf("cannot attach %q (%s): Claude Code takes text, images and PDFs", r.URI, cmp.Or(r.MimeType, "no type"))
		}
		text = string(data)
	}
	return plainText(fmt.Sprintf("<context ref=%q>\n%s\n</context>", r.URI, text)), nil
}

func plainText(text string) promptBlock { return promptBlock{Type: "text", Text: text} }

func attachment(kind, mediaType, data string) promptBlock {
	return promptBlock{Type: kind, Source: source{Type: "base64", MediaType: mediaType, Data: data}}
}
