package transcript

import (
	"errors"
	"fmt"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ReadPromptJSON answers one line of `read prompt`.
func ReadPromptJSON(line []byte) ([]byte, error) {
	var in struct {
		Text       *string   `json:"text"`
		Client     string    `json:"client"`
		Provenance jsonx.Raw `json:"provenance"`
		Context    struct {
			Names []string `json:"names"`
			Chats []string `json:"chats"`
		} `json:"context"`
	}
	if err := jsonx.Unmarshal(line, &in); err != nil {
		return nil, fmt.Errorf("not a prompt: %w", err)
	}
	if in.Text == nil {
		return nil, errors.New(`not a prompt: "text" is missing`)
	}
	ctx := Context{Names: in.Context.Names, Chats: map[string]string{}}
	for _, name := range in.Context.Chats {
		ctx.Chats[name] = ""
	}
	parts, _ := ReadPrompt(Prompt{Text: *in.Text, Client: in.Client, Provenance: in.Provenance}, ctx)
	for i := range parts {
		// The command knows chats by name alone, and leaves address lines out.
		parts[i].FromID = ""
		if strings.Contains(parts[i].Signed, addressArrow) {
			parts[i].Signed = ""
		}
	}
	return jsonx.Marshal(map[string][]messages.Part{"parts": parts})
}

// ReadToolResultJSON answers one line of `read tool-result`.
func ReadToolResultJSON(line []byte) ([]byte, error) {
	var in struct {
		Output *string `json:"output"`
		Shell  bool    `json:"shell"`
	}
	if err := jsonx.Unmarshal(line, &in); err != nil {
		return nil, fmt.Errorf("not a tool result: %w", err)
	}
	if in.Output == nil {
		return nil, errors.New(`not a tool result: "output" is missing`)
	}
	return jsonx.Marshal(ReadToolResult(*in.Output, in.Shell))
}
