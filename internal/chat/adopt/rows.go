package adopt

import (
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/claude"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// row is a line of a transcript. Most are bookkeeping, and tell nothing.
type row struct {
	Type      string `json:"type"`
	Subtype   string `json:"subtype"`
	UUID      string `json:"uuid"`
	Timestamp string `json:"timestamp"`
	Cwd       string `json:"cwd"`
	// TurnOrigin is on a row that opens a turn.
	TurnOrigin string `json:"turnOrigin"`
	Sidechain  bool   `json:"isSidechain"`
	Meta       bool   `json:"isMeta"`
	Summary    bool   `json:"isCompactSummary"`
	APIError   bool   `json:"isApiErrorMessage"`
	Content    any    `json:"content"`
	Message    struct {
		Model      string  `json:"model"`
		StopReason string  `json:"stop_reason"`
		Content    content `json:"content"`
	} `json:"message"`
	Attachment struct {
		Type   string  `json:"type"`
		Meta   bool    `json:"isMeta"`
		Prompt content `json:"prompt"`
	} `json:"attachment"`
}

type block struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Thinking string `json:"thinking"`
	Source   struct {
		MediaType string `json:"media_type"`
		Data      string `json:"data"`
	} `json:"source"`
	raw jsonx.Raw
}

// content is a bare string, or a list of blocks. One of an unknown shape is left out.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return jsonx.Unmarshal(data, &(*c)[0].Text)
	}
	var list []jsonx.Raw
	_ = jsonx.Unmarshal(data, &list)
	for _, raw := range list {
		if b := (block{raw: raw}); jsonx.Unmarshal(raw, &b) == nil {
			*c = append(*c, b)
		}
	}
	return nil
}

func (c content) text() string {
	var texts []string
	for i := range c {
		if c[i].Type == "text" {
			texts = append(texts, c[i].Text)
		}
	}
	return strings.Join(texts, "\n")
}

// teller turns rows into what happened.
type teller struct {
	record.Cursor
	entries []chat.Entry
	// at is the time of the row in hand.
	at int64
}

func (t *teller) read(line []byte) {
	line, _ = jsonx.Prune(line)
	var r row
	if jsonx.Unmarshal(line, &r) != nil || r.Sidechain || r.UUID == "" && r.Type != "user" && r.Type != "assistant" {
		return
	}
	t.at = 0
	if at, err := time.Parse(time.RFC3339, r.Timestamp); err == nil {
		t.at = at.UnixMilli()
	}
	if t.Seeking = t.Seeking && t.at <= t.Newest; t.Seeking {
		return
	}
	t.Newest = max(t.Newest, t.at)
	switch {
	case r.Type == "assistant":
		t.assistant(&r)
	case r.Type == "user" && !r.Summary:
		t.user(&r)
	case r.Type == "attachment" && r.Attachment.Type == "queued_command":
		// A withdrawn steer is only ever in a queue-operation row.
		t.prompt(r.Attachment.Prompt, r.Meta || r.Attachment.Meta, true)
	case r.Type != "system":
	case r.Subtype == "turn_duration":
		t.cut()
	case r.Subtype == "compact_boundary":
		t.Mark = "" // a copy cannot be cut before it
	case r.Subtype == "local_command":
		text, _ := r.Content.(string)
		t.typed(content{{Type: "text", Text: text}}, false)
	}
}

func (t *teller) assistant(r *row) {
	m := &r.Message
	if r.APIError {
		t.end(agent.TurnEnded{Err: rpcerr.Internal("agent_error", "%s", m.Content.text())})
		return
	}
	if m.Model == "<synthetic>" && m.Content.text() == "No response requested." { // filler for the model
		return
	}
	t.Mark = r.UUID
	for i := range m.Content {
		switch b := &m.Content[i]; b.Type {
		case "text":
			t.words(record.KindMessageChunk, b.Text, &t.Said)
		case "thinking":
			t.words(record.KindThoughtChunk, b.Thinking, &t.Thought)
		case "tool_use":
			t.tool(b, r.Cwd)
		}
	}
	// Each block has a row with the stop reason of its whole message, so a thought does not end the turn.
	if m.Content.text() != "" {
		switch m.StopReason {
		case "end_turn", "stop_sequence":
			t.end(agent.TurnEnded{})
		case "refusal":
			t.end(agent.TurnEnded{StopReason: m.StopReason})
		}
	}
}

func (t *teller) user(r *row) {
	results := false
	for i := range r.Message.Content {
		if b := &r.Message.Content[i]; b.Type == "tool_result" {
			t.tool(b, r.Cwd)
			results = true
		}
	}
	if !results {
		t.typed(r.Message.Content, r.Meta)
	}
}

var (
	interruption = lazy.Regexp(`^\[Request interrupted by user[^\]]*\]$`)
	commandName  = lazy.Regexp(`^(?s:<command-message>.*?</command-message>\s*)?<command-name>(.*?)</command-name>`)
	commandArgs  = lazy.Regexp(`(?s)<command-args>(.*)</command-args>`)
	commandSaid  = lazy.Regexp(`(?s)^<local-command-std(?:out|err)>(.*)</local-command-std(?:out|err)>$`)
	delivered    = lazy.Regexp(`^(?s:\s*<system-reminder>.*?</system-reminder>)*\s*` +
		`(Another Claude session sent a message|<cross-session-message|<agent-message|<task-notification>)`)
)

// typed reads what stands in the person's place: a prompt, an interrupt, a slash command or its output.
func (t *teller) typed(c content, meta bool) {
	text := c.text()
	if interruption().MatchString(text) {
		t.end(agent.TurnEnded{StopReason: "cancelled"})
	} else if output := commandSaid().FindStringSubmatch(text); output != nil {
		t.words(record.KindMessageChunk, strings.TrimSpace(output[1]), &t.Said)
		t.end(agent.TurnEnded{})
	} else if name := commandName().FindStringSubmatch(text); name != nil {
		if args := commandArgs().FindStringSubmatch(text); args != nil {
			name[1] += " " + args[1]
		}
		t.prompt(content{{Type: "text", Text: strings.TrimSpace(name[1])}}, meta, false)
	} else {
		t.prompt(c, meta, false)
	}
}

// prompt leaves out Claude Code's notes to the model, unless they deliver another's message.
func (t *teller) prompt(c content, meta, steer bool) {
	if meta && !delivered().MatchString(c.text()) {
		return
	}
	var blocks []messages.Block
	for i := range c {
		switch b := &c[i]; {
		case b.Type == "text" && b.Text != "":
			blocks = append(blocks, messages.Block{Type: "text", Text: b.Text})
		case b.Type == "image" && b.Source.Data != "":
			blocks = append(blocks, messages.Block{Type: "image", MimeType: b.Source.MediaType, Data: b.Source.Data})
		case b.Type == "document":
			blocks = append(blocks, messages.Block{Type: "text", Text: "[document]"})
		}
	}
	if blocks == nil {
		return
	}
	if !steer {
		t.cut()
	}
	t.entries = append(t.entries, chat.Entry{At: t.at, Prompt: blocks})
}

func (t *teller) words(kind, text string, earlier *bool) {
	if text == "" {
		return
	}
	if *earlier {
		text = "\n\n" + text
	}
	*earlier, t.Answered = true, kind == record.KindMessageChunk
	t.entries = append(t.entries, chat.Entry{At: t.at, Event: agent.Update{Kind: kind, Text: text}})
}

func (t *teller) tool(b *block, cwd string) {
	if t.Calls == nil {
		t.Calls = claude.OpenCalls{}
	}
	t.Answered = false
	for _, event := range claude.OpenCalls(t.Calls).Retell(b.raw, nil, cwd) {
		t.entries = append(t.entries, chat.Entry{At: t.at, Event: event})
	}
}

// cut ends a turn whose own rows did not. It counts as complete if the agent had the last word.
func (t *teller) cut() {
	if t.Answered {
		t.end(agent.TurnEnded{})
	} else {
		t.end(agent.TurnEnded{StopReason: "cancelled"})
	}
}

func (t *teller) end(ended agent.TurnEnded) {
	ended.Mark = t.Mark
	t.Said, t.Thought, t.Answered, t.Calls = false, false, false, nil
	t.entries = append(t.entries, chat.Entry{At: t.at, Event: ended})
}
