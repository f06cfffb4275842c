package transcript

import (
	"cmp"
	"slices"
	"strings"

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
			block := jsonx.Fields(u.Body)["content"]
			if IsPicture(block) && !said.Thought {
				return Meaning{Fact: Pictured{block}, Subagent: u.Subagent, Breaks: true}
			}
			said.Media = BlockText(block)
		}
		m.Fact = said
	case record.KindToolCall, record.KindToolCallUpdate:
		called := readCall(u.Body)
		called.Begins = kind == record.KindToolCall
		m.Fact, m.Breaks = called, called.Begins
	case record.KindPlan:
		m.Breaks = true
		m.Fact = readPlan(u.Body)
	case record.KindSubagentSpawned, record.KindSubagentProgress, record.KindSubagentState:
		m.Fact = Worked{Events: u.Subagents(), Spawned: kind == record.KindSubagentSpawned, NewState: kind == record.KindSubagentState}
	}
	return m
}

// maxItems bounds the steps of a plan and the blocks of a call that are read. The record keeps the rest.
const (
	maxItems  = 10_000
	moreItems = "… [more items cut]"
)

func readPlan(body jsonx.Raw) (plan Planned) {
	entries, more := jsonx.Items(jsonx.Fields(body)["entries"], maxItems)
	for _, entry := range entries {
		plan = append(plan, jsonx.Lenient[messages.PlanEntry](entry))
	}
	if more {
		plan = append(plan, messages.PlanEntry{Content: moreItems})
	}
	return plan
}

// Blocks lists the content of a call.
func Blocks(content jsonx.Raw) []jsonx.Raw {
	blocks, more := jsonx.Items(content, maxItems)
	if more {
		blocks = append(blocks, jsonx.Must(messages.Text(moreItems)[0]))
	}
	return blocks
}

// readCall reads each field apart, so that one of another shape costs only itself.
func readCall(body jsonx.Raw) Called {
	fields := jsonx.Fields(body)
	text := func(name string) string { return jsonx.Lenient[string](fields[name]) }
	value := func(name string) jsonx.Raw {
		if string(fields[name]) == "null" {
			return nil
		}
		return fields[name]
	}
	called := Called{RawOutput: value("rawOutput"), ToolCall: messages.ToolCall{
		ToolCallID: text("toolCallId"), Title: text("title"), Kind: text("kind"), Status: text("status"),
		Content: value("content"), RawInput: value("rawInput"), Meta: value("_meta"),
	}}
	if called.Status == messages.ToolFailed {
		called.Status = called.failure()
	}
	return called
}

// Interrupted opens what Claude Code tells the model of a cancelled call, which it goes on to call rejected.
const Interrupted = "The user doesn't want to proceed with this tool use"

// unrun has the words that stand for a result which a call of Claude Code never had. In an older log they are the only sign.
var unrun = map[string]string{
	Interrupted: messages.ToolCancelled,
	"The user doesn't want to take this action right now": messages.ToolCancelled,
	"[Request interrupted by user":                        messages.ToolCancelled,
	"The request was cancelled before anyone allowed it":  messages.ToolCancelled,
	"Permission for this tool use was denied":             messages.ToolRejected,
}

// failure tells a rejection and a cancel from a failure, which ACP's status does not.
func (c *Called) failure() string {
	outcome := jsonx.Lenient[string](jsonx.Fields(jsonx.Fields(c.Meta)["acpmux"])["outcome"])
	if outcome == messages.ToolRejected || outcome == messages.ToolCancelled {
		return outcome
	}
	words := c.FirstWords()
	if strings.HasPrefix(words, "Exit code ") {
		_, words, _ = strings.Cut(words, "\n")
	}
	for opening, outcome := range unrun {
		if strings.HasPrefix(words, opening) {
			return outcome
		}
	}
	return messages.ToolFailed
}

// Ended reports whether the status is a call's last.
func Ended(status string) bool {
	return slices.Contains([]string{messages.ToolCompleted, messages.ToolFailed, messages.ToolRejected, messages.ToolCancelled}, status)
}

// FirstWords is the first text in the call's content.
func (c *Called) FirstWords() string {
	for _, item := range Blocks(c.Content) {
		if text := jsonx.Lenient[string](jsonx.Fields(Unwrapped(item))["text"]); text != "" {
			return text
		}
	}
	return ""
}

// BlockText is the text of an ACP content block. Media are named, and any other block stays JSON.
func BlockText(raw jsonx.Raw) string {
	switch block := jsonx.Fields(raw); jsonx.Lenient[string](block["type"]) {
	case "text":
		return jsonx.Lenient[string](block["text"])
	case "image", "audio":
		return "[" + cmp.Or(jsonx.Lenient[string](block["mimeType"]), jsonx.Lenient[string](block["type"])) + "]"
	}
	return string(raw)
}
