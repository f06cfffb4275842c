package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// openCall is what the result of a call must know of it.
type openCall struct {
	// editor and path are set for a call that shows diffs.
	editor editor
	path   string
	// todos is the input of a to-do list, which is shown only once it is taken.
	todos jsonx.Raw
	// refused is the outcome that the chat gave its request, unless that was allowed.
	refused string
}

func (t *translator) onToolUse(b *block, parent string, out *agent.Output) {
	if b.Name == toolTodos && planEntries(b.Input) != nil {
		t.calls[b.ID] = openCall{todos: b.Input}
		return
	}
	call := describe(b.ID, b.Name, b.Input, t.launch.Cwd)
	if editor := builtIns[b.Name].editor; editor != nil && call.Content != nil {
		t.calls[b.ID] = openCall{editor: editor, path: pathOf(call.Locations)}
	}
	t.announceCall(call, parent, out)
}

func (t *translator) announceCall(call messages.ToolCall, parent string, out *agent.Output) {
	body := jsonx.Object{"toolCallId": call.ToolCallID, "title": call.Title, "kind": call.Kind, "status": call.Status, "_meta": call.Meta}
	for key, value := range map[string]jsonx.Raw{"content": call.Content, "locations": call.Locations, "rawInput": call.RawInput} {
		if value != nil {
			body[key] = value
		}
	}
	t.update(record.KindToolCall, body, parent, out)
}

// onToolEnd takes a tool_result block, with its frame's tool_use_result and its outcome. A subagent's has no detail.
func (t *translator) onToolEnd(b *block, detail jsonx.Raw, outcome, parent string, out *agent.Output) {
	open := t.calls[b.ToolUseID]
	delete(t.calls, b.ToolUseID)
	switch {
	case open.todos == nil:
	case !b.IsError:
		t.update(record.KindPlan, jsonx.Object{"entries": planEntries(open.todos)}, parent, out)
		return
	case open.refused != "": // its request shows it
		return
	default:
		t.announceCall(describe(b.ToolUseID, toolTodos, open.todos, t.launch.Cwd), parent, out)
	}
	body := jsonx.Object{"toolCallId": b.ToolUseID, "status": "completed"}
	switch report := reportOf(detail); {
	case b.IsError:
		body["status"], body["content"] = "failed", resultContent(b.Content, nil)
		if outcome != "" {
			body["_meta"] = jsonx.Object{"acpmux": jsonx.Object{"outcome": outcome}} // ACP has no such status
		}
	case open.editor != nil:
		body["rawOutput"] = resultText(b) // as content, it would replace the diff
		if diffs := open.editor.made(open.path, jsonx.Fields(detail)); diffs != nil {
			body["content"] = diffs
		}
	case report != nil: // without the words that frame it for the model
		body["content"], body["rawOutput"] = resultContent(report, nil), resultText(b)
	default:
		body["content"] = resultContent(b.Content, detail)
	}
	t.update(record.KindToolCallUpdate, body, parent, out)
}

// reportOf is nil for the result of any other tool than a subagent that has ended.
func reportOf(detail jsonx.Raw) blocks {
	if fields := jsonx.Fields(detail); fields["agentId"] != nil {
		return lenient[blocks](fields["content"])
	}
	return nil
}

// outcomeOf is empty for a call that really failed, and where Claude Code does not say.
func outcomeOf(id string, outcomes jsonx.Raw) string {
	for _, o := range lenient[[]input](outcomes) {
		switch decision := lenient[input](o["permission_decision"]); {
		case o.text("id") != id:
		case strings.HasPrefix(o.text("call_ended"), "stopped_"), decision.text("source") == "user_abort":
			return messages.ToolCancelled
		case decision.text("decision") == "reject", slices.Contains([]string{"permission-rule", "user-rejected"}, o.text("non_execution_kind")):
			return messages.ToolRejected
		}
	}
	return ""
}

func resultText(b *block) string {
	var text strings.Builder
	for i := range b.Content {
		text.WriteString(b.Content[i].Text)
	}
	return text.String()
}

func resultContent(result blocks, detail jsonx.Raw) []jsonx.Object {
	var content []jsonx.Object
	for i := range result {
		b := &result[i]
		switch image := lenient[source](b.Source); {
		case b.Type == "text":
			content = append(content, textContent(withoutErrorTag(b.Text)))
		case b.Type == "image" && image.Data != "":
			content = append(content, jsonx.Object{
				"type": "content", "content": jsonx.Object{"type": "image", "mimeType": image.MediaType, "data": image.Data},
			})
		case b.Type == "tool_reference":
			found := lenient[[]string](jsonx.Fields(detail)["matches"])
			return append(content, textContent(phrase("Found tools:", strings.Join(found, ", "))))
		default:
			content = append(content, textContent("["+b.Type+"]"))
		}
	}
	return content
}

func withoutErrorTag(text string) string {
	if inner, ok := strings.CutPrefix(text, "<tool_use_error>"); ok {
		return strings.TrimSuffix(inner, "</tool_use_error>")
	}
	return text
}

func textContent(text string) jsonx.Object {
	return jsonx.Object{"type": "content", "content": jsonx.Object{"type": "text", "text": text}}
}

// planEntries is nil for input that is no to-do list.
func planEntries(input jsonx.Raw) []jsonx.Object {
	todos := lenient[struct {
		Todos []struct {
			Content    string `json:"content"`
			ActiveForm string `json:"activeForm"`
			Status     string `json:"status"`
		} `json:"todos"`
	}](input).Todos
	if todos == nil {
		return nil
	}
	entries := []jsonx.Object{}
	for _, todo := range todos {
		if todo.Status != "in_progress" && todo.Status != "completed" {
			todo.Status = "pending"
		}
		entries = append(entries, jsonx.Object{"content": cmp.Or(todo.Content, todo.ActiveForm), "status": todo.Status, "priority": "medium"})
	}
	return entries
}
