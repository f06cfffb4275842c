package modelserver

import "github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"

func geminiShell(command string) (string, jsonx.Object) {
	return "run_shell_command", jsonx.Object{"command": command, "description": "Run a command"}
}

func geminiMCP(server, tool string) (namespace, name string) { return "", "mcp_" + server + "_" + tool }

func readGemini(conversation jsonx.Raw) ([]message, error) {
	turns, err := decode[[]struct {
		Role  string `json:"role"`
		Parts []struct {
			Text   string `json:"text"`
			Result *struct {
				Response struct {
					Output string `json:"output"`
					Error  string `json:"error"`
				} `json:"response"`
			} `json:"functionResponse"`
		} `json:"parts"`
	}](conversation)
	var messages []message
	for _, turn := range turns {
		if turn.Role == "model" {
			messages = append(messages, message{Role: "assistant"})
			continue
		}
		for _, part := range turn.Parts {
			if part.Result != nil {
				messages = withResult(messages, content{{Type: "text", Text: part.Result.Response.Output + part.Result.Response.Error}})
			} else {
				messages = append(messages, message{"user", content{{Type: "text", Text: part.Text}}})
			}
		}
	}
	return messages, err
}

func streamGemini(out events, r reply) {
	candidate := func(part jsonx.Object) jsonx.Object {
		return jsonx.Object{"index": 0, "content": jsonx.Object{"role": "model", "parts": []jsonx.Object{part}}}
	}
	send := func(part jsonx.Object) { out.send(jsonx.Object{"candidates": []jsonx.Object{candidate(part)}}) }
	for _, b := range r.Content {
		switch b.Type {
		case "tool_use":
			send(jsonx.Object{"functionCall": jsonx.Object{"id": b.ID, "name": b.Name, "args": b.Input}})
		case "thinking":
			send(jsonx.Object{"text": b.Thinking, "thought": true})
		default:
			for piece := range out.paced(b.Text) {
				send(jsonx.Object{"text": piece})
			}
		}
	}
	out.ending()
	last := candidate(jsonx.Object{"text": ""})
	last["finishReason"] = "STOP"
	out.send(jsonx.Object{"candidates": []jsonx.Object{last}, "usageMetadata": jsonx.Object{
		"promptTokenCount": r.Usage.Input, "candidatesTokenCount": r.Usage.Output, "totalTokenCount": r.Usage.Input + r.Usage.Output,
	}})
}
