package transcript

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// readUpdate passes over the kinds that it does not know, since an agent may send any.
func readUpdate(kind string, msg []byte) Meaning {
	u, err := record.ParseUpdate(kind, msg)
	if err != nil {
		return Meaning{}
	}
	m := Meaning{Subagent: u.Subagent}
	switch kind {
	case record.KindMessageChunk, record.KindThoughtChunk:
		said := Said{Text: u.Text, Thought: kind == record.KindThoughtChunk}
		if said.Text == "" {
			said.Media = BlockText(jsonx.Lenient[map[string]jsonx.Raw](u.Body)["content"])
		}
		m.Fact = said
	case record.KindToolCall, record.KindToolCallUpdate:
		called := readCall(u.Body)
		called.Begins = kind == record.KindToolCall
		m.Fact, m.Breaks = called, called.Begins
	case record.KindPlan:
		m.Breaks = true
		m.Fact = jsonx.Lenient[struct {
			Entries Planned `json:"entries"`
		}](u.Body).Entries
	case record.KindSubagentSpawned, record.KindSubagentProgress, record.KindSubagentState:
		m.Fact = Worked{Events: u.Subagents(), Spawned: kind == record.KindSubagentSpawned, NewState: kind == record.KindSubagentState}
	}
	return m
}

// readCall reads each field apart, so that one of another shape costs only itself.
func readCall(body jsonx.Raw) Called {
	fields := jsonx.Lenient[map[string]jsonx.Raw](body)
	text := func(name string) string { return jsonx.Lenient[string](fields[name]) }
	value := func(name string) jsonx.Raw {
		if string(fields[name]) == "null" {
			return nil
		}
		return fields[name]
	}
	return Called{RawOutput: value("rawOutput"), ToolCall: messages.ToolCall{
		ToolCallID: text("toolCallId"), Title: text("title"), Kind: text("kind"), Status: text("status"),
		Content: value("content"), RawInput: value("rawInput"),
	}}
}

// FirstWords is the first text in the call's content.
func (c *Called) FirstWords() string {
	for _, part := range jsonx.Lenient[[]struct {
		Content messages.Block `json:"content"`
	}](c.Content) {
		if part.Content.Text != "" {
			return part.Content.Text
		}
	}
	return ""
}

// BlockText is the text of an ACP content block. Media are named, and any other block stays JSON.
func BlockText(raw jsonx.Raw) string {
	switch block := jsonx.Lenient[map[string]jsonx.Raw](raw); jsonx.Lenient[string](block["type"]) {
	case "text":
		return jsonx.Lenient[string](block["text"])
	case "image", "audio":
		return "[" + cmp.Or(jsonx.Lenient[string](block["mimeType"]), jsonx.Lenient[string](block["type"])) + "]"
	}
	return string(raw)
}
