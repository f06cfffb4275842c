package demo

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	language "github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// input is a line from the host.
type input struct {
	Type     string `json:"type"`
	UUID     string `json:"uuid"`
	Priority string `json:"priority"`
	Message  struct {
		Role    string    `json:"role"`
		Content jsonx.Raw `json:"content"`
	} `json:"message"`
	RequestID string  `json:"request_id"`
	Request   request `json:"request"`
	Response  struct {
		RequestID string   `json:"request_id"`
		Error     string   `json:"error"`
		Decision  decision `json:"response"`
	} `json:"response"`
}

// prompt is a user message.
type prompt struct {
	uuid        string // empty if the host gave none
	content     any    // as it is echoed
	text        string
	past        string // what it retells, which is no script
	attachments []string
	later       bool // it waits for a turn of its own
}

func (a *agent) handle(line []byte) {
	if line = bytes.TrimSpace(line); len(line) == 0 {
		return
	}
	var in input
	if err := jsonx.Unmarshal(line, &in); err != nil {
		a.warn("Error parsing streaming input line: %v", err)
		a.exit(1)
		return
	}
	switch in.Type {
	case "user":
		a.enqueue(in)
	case "control_request":
		a.control(in.RequestID, in.Request)
	case "control_response":
		a.answered(in, line)
	}
}

func (a *agent) enqueue(in input) {
	if in.Message.Role != "user" {
		a.warn("Error: Expected message role 'user', got '%s'", in.Message.Role)
		a.exit(1)
		return
	}
	p := parsePrompt(in)
	if p.uuid != "" && a.seen[p.uuid] {
		a.echo(p)
		return
	}
	a.seen[p.uuid] = true
	if a.turn == nil {
		a.setState("running")
	}
	a.lifecycle("queued", p)
	if a.withdrawn[p.uuid] {
		a.lifecycle("cancelled", p)
		return
	}
	a.queue = append(a.queue, p)
}

// take removes the prompts that match from the queue.
func (a *agent) take(match func(prompt) bool) (taken []prompt) {
	var kept []prompt
	for _, p := range a.queue {
		if match(p) {
			taken = append(taken, p)
		} else {
			kept = append(kept, p)
		}
	}
	a.queue = kept
	return taken
}

func (a *agent) takeSteers() []prompt { return a.take(func(p prompt) bool { return !p.later }) }

func parsePrompt(in input) prompt {
	p := prompt{uuid: in.UUID, content: in.Message.Content, later: in.Priority == "later"}
	var blocks []struct {
		Type   string `json:"type"`
		Text   string `json:"text"`
		Source struct {
			MediaType string `json:"media_type"`
		} `json:"source"`
	}
	if jsonx.Unmarshal(in.Message.Content, &blocks) != nil {
		_ = jsonx.Unmarshal(in.Message.Content, &p.text) // anything but a string is no content
	}
	for _, block := range blocks {
		switch {
		case block.Type != "text":
			p.attachments = append(p.attachments, fmt.Sprintf("[%s %s]", block.Type, block.Source.MediaType))
		case strings.HasPrefix(block.Text, language.FrameOpening):
		case strings.HasPrefix(block.Text, language.RecapOpening):
			p.past = block.Text
		case strings.HasPrefix(block.Text, language.GoOnOpening):
			p.past, p.text = strings.TrimSpace(p.past+p.text), block.Text
		default:
			p.text += "\n" + block.Text
		}
	}
	p.text = cmp.Or(strings.TrimSpace(p.text), "(no content)")
	return p
}

// merge joins prompts that open one turn together, under the last one's uuid.
func merge(prompts []prompt) prompt {
	merged := prompts[0]
	for _, p := range prompts[1:] {
		merged.uuid = p.uuid
		merged.text += "\n" + p.text
		merged.content = merged.text
		merged.attachments = append(merged.attachments, p.attachments...)
	}
	return merged
}

func uuidsOf(prompts []prompt) (uuids []string) {
	for _, p := range prompts {
		if p.uuid != "" {
			uuids = append(uuids, p.uuid)
		}
	}
	return uuids
}
