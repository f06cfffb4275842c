package modelserver

import (
	"fmt"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// codexShell asks to leave the sandbox, which is what makes Codex ask for permission.
func codexShell(command string) (string, jsonx.Object) {
	return "exec_command", jsonx.Object{
		"cmd": command, "login": false, "yield_time_ms": 30000,
		"sandbox_permissions": "require_escalated", "justification": "Run a command",
	}
}

func openCodeShell(command string) (string, jsonx.Object) {
	return "bash", jsonx.Object{"command": command, "description": "Run a command"}
}

func codexMCP(server, tool string) (namespace, name string) { return "mcp__" + server, tool }

func openCodeMCP(server, tool string) (namespace, name string) { return "", server + "_" + tool }

func readResponses(conversation jsonx.Raw) ([]message, error) {
	items, err := decode[[]struct {
		Type    string  `json:"type"`
		Role    string  `json:"role"`
		Content content `json:"content"`
		Output  content `json:"output"`
	}](conversation)
	var messages []message
	for _, item := range items {
		for i := range item.Content {
			item.Content[i].Type = strings.TrimPrefix(item.Content[i].Type, "input_")
		}
		for i := range item.Output {
			item.Output[i].Type = strings.TrimPrefix(item.Output[i].Type, "input_")
		}
		switch {
		case item.Type == "function_call_output":
			messages = withResult(messages, item.Output)
		case item.Role == "user":
			messages = append(messages, message{"user", item.Content})
		case item.Role == "assistant" || item.Type == "function_call":
			if len(messages) == 0 || messages[len(messages)-1].Role != "assistant" { // one response is several items
				messages = append(messages, message{Role: "assistant"})
			}
		}
	}
	return messages, err
}

func readCompletions(conversation jsonx.Raw) ([]message, error) {
	sent, err := decode[[]message](conversation)
	var messages []message
	for _, m := range sent {
		if m.Role == "tool" {
			messages = withResult(messages, m.Content)
		} else {
			messages = append(messages, m)
		}
	}
	return messages, err
}

// withResult keeps the results of one response's calls in one message.
func withResult(messages []message, result content) []message {
	if len(messages) == 0 || messages[len(messages)-1].Role != "tool" {
		messages = append(messages, message{Role: "tool"})
	}
	last := &messages[len(messages)-1]
	last.Content = append(last.Content, content{{Type: "tool_result", Content: result}}...)
	return messages
}

func streamResponses(out events, r reply) {
	out.sendTyped("response.created", jsonx.Object{"response": jsonx.Object{"id": r.ID}})
	for index, b := range r.Content {
		item := jsonx.Object{"id": fmt.Sprint(r.ID, "_", index)}
		switch b.Type {
		case "tool_use":
			item["type"], item["call_id"], item["name"], item["arguments"] = "function_call", b.ID, b.Name, string(b.Input)
			if b.Namespace != "" {
				item["namespace"] = b.Namespace
			}
		case "thinking":
			item["type"], item["summary"] = "reasoning", []jsonx.Object{{"type": "summary_text", "text": b.Thinking}}
		default:
			item["type"], item["role"], item["content"] = "message", "assistant", []jsonx.Object{}
			out.sendTyped("response.output_item.added", jsonx.Object{"output_index": index, "item": item})
			for piece := range out.paced(b.Text) {
				out.sendTyped("response.output_text.delta", jsonx.Object{"output_index": index, "item_id": item["id"], "delta": piece})
			}
			item["content"] = []jsonx.Object{{"type": "output_text", "text": b.Text}}
		}
		out.sendTyped("response.output_item.done", jsonx.Object{"output_index": index, "item": item})
	}
	out.ending()
	out.sendTyped("response.completed", jsonx.Object{"response": jsonx.Object{"id": r.ID, "usage": jsonx.Object{
		"input_tokens": r.Usage.Input, "output_tokens": r.Usage.Output, "total_tokens": r.Usage.Input + r.Usage.Output,
	}}})
}

func streamCompletions(out events, r reply) {
	chunk := func(choice jsonx.Object) jsonx.Object {
		choice["index"] = 0
		return jsonx.Object{"id": r.ID, "object": "chat.completion.chunk", "model": r.Model, "choices": []jsonx.Object{choice}}
	}
	delta := func(key string, value any) {
		out.send(chunk(jsonx.Object{"delta": jsonx.Object{"role": "assistant", key: value}}))
	}
	finish, calls := "stop", 0
	for _, b := range r.Content {
		switch b.Type {
		case "tool_use":
			delta("tool_calls", []jsonx.Object{{
				"index": calls, "id": b.ID, "type": "function", "function": jsonx.Object{"name": b.Name, "arguments": string(b.Input)},
			}})
			finish, calls = "tool_calls", calls+1
		case "thinking":
			delta("reasoning_content", b.Thinking)
		default:
			for piece := range out.paced(b.Text) {
				delta("content", piece)
			}
		}
	}
	out.ending()
	last := chunk(jsonx.Object{"delta": jsonx.Object{}, "finish_reason": finish})
	last["usage"] = jsonx.Object{"prompt_tokens": r.Usage.Input, "completion_tokens": r.Usage.Output}
	out.send(last)
	out.write("data: [DONE]\n\n")
}
