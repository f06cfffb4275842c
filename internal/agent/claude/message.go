package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// syntheticModel signs the messages that Claude Code writes itself.
const syntheticModel = "<synthetic>"

// messageFrame is an assistant or user frame.
type messageFrame struct {
	UUID    string  `json:"uuid"`
	Parent  string  `json:"parent_tool_use_id"`
	Message message `json:"message"`
	// Supersedes names the frames that this one replaces.
	Supersedes []string  `json:"supersedes"`
	Origin     jsonx.Raw `json:"origin"`
	// Error marks a frame that only words a failure, which the turn's result repeats.
	Error       jsonx.Raw `json:"error"`
	ErrorParams jsonx.Raw `json:"api_error_params"`
	// Detail is the tool's own account of its result, and Outcomes say why calls did not run.
	Detail   jsonx.Raw `json:"tool_use_result"`
	Outcomes jsonx.Raw `json:"tool_result_meta"`
}

type message struct {
	ID      string `json:"id"`
	Model   string `json:"model"`
	Content blocks `json:"content"`
	Usage   tokens `json:"usage"`
}

// block is a content block of any type, or a delta of one.
type block struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Thinking string `json:"thinking"`

	ID    string    `json:"id"`
	Name  string    `json:"name"`
	Input jsonx.Raw `json:"input"`

	ToolUseID string `json:"tool_use_id"`
	Content   blocks `json:"content"`
	IsError   bool   `json:"is_error"`

	Source jsonx.Raw `json:"source"`
}

// words is empty for a block that is neither text nor thinking.
func (b *block) words() (kind, text string) {
	switch b.Type {
	case "text", "text_delta":
		return record.KindMessageChunk, b.Text
	case "thinking", "thinking_delta":
		return record.KindThoughtChunk, b.Thinking
	}
	return "", ""
}

// blocks is content, which comes as a list of blocks or as a bare string.
type blocks []block

func (b *blocks) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '[':
		return jsonx.Unmarshal(data, (*[]block)(b))
	case '"':
		*b = blocks{{Type: "text"}}
		return jsonx.Unmarshal(data, &(*b)[0].Text)
	}
	return nil
}

func (t *translator) onAssistant(f *messageFrame, out *agent.Output) {
	m := &f.Message
	if f.Parent == "" && m.Model == syntheticModel && (t.turn.compacted || t.turn.compactRejected) && f.Error == nil {
		return
	}
	if f.Parent == "" {
		t.announceTurn(out)
		t.retractFrames(f.Supersedes, out)
		if m.Model != syntheticModel {
			t.modelWorks(out)
			if t.stream.messageID != "" && m.ID != "" && m.ID != t.stream.messageID {
				t.retractUnconfirmed(out)
			}
		}
		if f.UUID != "" {
			t.mark = f.UUID
		}
		if m.Model != syntheticModel && m.Usage.total() > 0 {
			t.contextTokens = m.Usage
		}
	}
	if f.Parent == "" && m.Model == syntheticModel && lenient[string](f.Error) != "" {
		t.turn.unpaid = lenient[string](f.Error) == "billing_error"
		t.limits.noteRefusal(f.ErrorParams)
		return
	}
	for i := range m.Content {
		b := &m.Content[i]
		if kind, text := b.words(); kind != "" {
			if f.Parent != "" || !t.stream.repeats(kind, m) {
				t.whole(kind, text, f.Parent, out)
			}
		} else if b.Type == "tool_use" {
			t.spawn(b, f.Parent, out)
			t.onToolUse(b, f.Parent, out)
			t.noteScheduling(b)
			if f.Parent == "" {
				t.stream.spoken = nil
			}
		} else if b.Type != "redacted_thinking" {
			t.trace("block", b.Type, out)
		}
	}
	if f.Parent == "" {
		t.stream.endBlock()
		t.stream.confirm(f.UUID)
	}
}

// onUser shows tool results, what a slash command prints, and others' messages. The rest is echoes and notes to the model.
func (t *translator) onUser(f *messageFrame, out *agent.Output) {
	if !t.lifecycle { // then a steer's echo is the only sign
		t.steerRead(f.UUID, out)
	}
	if f.Parent == "" && len(f.Message.Content) > 0 {
		t.receive(lenient[origin](f.Origin), f.Message.Content[0].Text, out)
		t.noteCommand(f.Message.Content[0].Text)
	}
	if f.Parent != "" { // a subagent's step is over
		t.readMeter(out)
	}
	// set_model prints a note in the same way.
	commandRuns := f.Parent == "" && t.prompt != nil && t.prompt.slash && t.settings.modelChanges == 0
	for i := range f.Message.Content {
		switch b := &f.Message.Content[i]; {
		case b.Type == "tool_result":
			outcome := cmp.Or(t.calls[b.ToolUseID].refused, outcomeOf(b.ToolUseID, f.Outcomes))
			t.onToolEnd(b, f.Detail, outcome, f.Parent, out)
			t.onSpawnResult(b, f.Detail, outcome, out)
			if b.ToolUseID == t.reported.scheduledBy {
				t.countTimers(out)
			}
		case commandRuns && f.UUID != t.prompt.uuid:
			t.whole(record.KindMessageChunk, commandOutput(b.Text), "", out)
		}
	}
}

func commandOutput(text string) string {
	for _, tag := range [...]string{"local-command-stdout>", "local-command-stderr>"} {
		if output, ok := strings.CutPrefix(text, "<"+tag); ok {
			return strings.TrimSpace(strings.TrimSuffix(output, "</"+tag))
		}
	}
	return ""
}

// noteCommand reads the echo of a slash command, which has its real name.
func (t *translator) noteCommand(echo string) {
	if rest, ok := strings.CutPrefix(echo, "<command-name>"); ok {
		t.turn.command, _, _ = strings.Cut(rest, "</command-name>")
		_, rest, _ = strings.Cut(rest, "<command-args>")
		rest, _, _ = strings.Cut(rest, "</command-args>")
		t.turn.arguments = strings.TrimSpace(rest)
	}
}

// origin says whose a user message is.
type origin struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	From   string `json:"from"`
	Server string `json:"server"`
}

// sender is empty for the person's messages, which the chat has, and for the notices of tasks, which have rows of their own.
func (o origin) sender() string {
	if !slices.Contains([]string{"peer", "channel", "coordinator", "observer"}, o.Kind) {
		return ""
	}
	return cmp.Or(o.Name, o.From, o.Server, o.Kind)
}

func (t *translator) receive(o origin, text string, out *agent.Output) {
	if from := o.sender(); from != "" {
		t.announceTurn(out)
		out.Emit(agent.Received{From: from, Text: text})
	}
}
