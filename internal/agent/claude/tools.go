package claude

import (
	"cmp"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// resultStyle is how the result of a call is shown.
type resultStyle int

const (
	asContent resultStyle = iota
	// besideDiff keeps a good result out of the content, where it would replace the diff.
	besideDiff
	// hidden is for a call that was shown as a plan.
	hidden
)

func (t *translator) onToolUse(b *block, parent string, out *agent.Output) {
	if entries, ok := planEntries(b); ok {
		t.calls[b.ID] = hidden
		t.update(record.KindPlan, jsonx.Object{"entries": entries}, parent, out)
		return
	}
	call := describe(b.ID, b.Name, b.Input, t.launch.Cwd)
	body := jsonx.Object{"toolCallId": call.ToolCallID, "title": call.Title, "kind": call.Kind, "status": call.Status, "_meta": call.Meta}
	for key, value := range map[string]jsonx.Raw{"content": call.Content, "locations": call.Locations, "rawInput": call.RawInput} {
		if value != nil {
			body[key] = value
		}
	}
	if call.Kind == "edit" && call.Content != nil {
		t.calls[b.ID] = besideDiff
	}
	t.update(record.KindToolCall, body, parent, out)
}

// openCall is what a call's result must know of the call.
type openCall = resultStyle

func (t *translator) onToolResult(b *block, parent string, out *agent.Output) {
	t.onToolEnd(b, nil, nil, parent, out)
}

// onToolEnd takes a tool_result block, with its frame's tool_use_result and tool_result_meta.
func (t *translator) onToolEnd(b *block, _, _ jsonx.Raw, parent string, out *agent.Output) {
	style := t.calls[b.ToolUseID]
	delete(t.calls, b.ToolUseID)
	body := jsonx.Object{"toolCallId": b.ToolUseID, "status": "completed"}
	switch {
	case style == hidden:
		return
	case b.IsError:
		body["status"], body["content"] = "failed", resultContent(b.Content)
	case style == besideDiff:
		var output strings.Builder
		for i := range b.Content {
			output.WriteString(b.Content[i].Text)
		}
		body["rawOutput"] = output.String()
	case style == asContent:
		body["content"] = resultContent(b.Content)
	}
	t.update(record.KindToolCallUpdate, body, parent, out)
}

func resultContent(result blocks) []jsonx.Object {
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

// planEntries reads a to-do list.
func planEntries(b *block) (entries []jsonx.Object, ok bool) {
	if b.Name != "TodoWrite" {
		return nil, false
	}
	todos := lenient[struct {
		Todos []struct {
			Content    string `json:"content"`
			ActiveForm string `json:"activeForm"`
			Status     string `json:"status"`
		} `json:"todos"`
	}](b.Input).Todos
	for _, todo := range todos {
		if todo.Status != "in_progress" && todo.Status != "completed" {
			todo.Status = "pending"
		}
		entries = append(entries, jsonx.Object{"content": cmp.Or(todo.Content, todo.ActiveForm), "status": todo.Status, "priority": "medium"})
	}
	return entries, todos != nil
}

// OpenCalls is what the results of a stored conversation must know of their calls, by id. It can be kept as JSON.
type OpenCalls map[string]jsonx.Raw

// Retell gives the events that a stored tool_use or tool_result block had when it was live.
// detail is the toolUseResult of a result's row.
func (open OpenCalls) Retell(stored, detail jsonx.Raw, cwd string) []agent.Event {
	b := lenient[block](stored)
	t := translator{launch: agent.Launch{Cwd: cwd}, calls: map[string]openCall{}}
	var out agent.Output
	switch b.Type {
	case "tool_use":
		t.onToolUse(&b, "", &out)
		open[b.ID] = jsonx.Must(t.calls[b.ID])
	case "tool_result":
		t.calls[b.ToolUseID] = lenient[openCall](open[b.ToolUseID])
		delete(open, b.ToolUseID)
		t.onToolEnd(&b, detail, nil, "", &out)
	}
	return out.Events
}
