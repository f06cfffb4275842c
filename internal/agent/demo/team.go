package demo

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	language "github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// FolderVariable names the agent's folder, where that is not the one of its process.
const FolderVariable = "ACPMUX_DEMO_FOLDER"

// toolAnswer is what the host's MCP server answers.
type toolAnswer struct {
	Result struct {
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
		IsError bool `json:"isError"`
	} `json:"result"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

func toolRequest(message object) object {
	message["jsonrpc"] = "2.0"
	return object{"subtype": "mcp_message", "server_name": language.ToolServer, "message": message}
}

// tellTools sends the server a message whose answer, if any, is passed over.
func (a *agent) tellTools(message object) {
	a.send(object{"type": "control_request", "request_id": newID(), "request": toolRequest(message)})
}

// connectTools greets the server that the host has declared, if it has.
func (a *agent) connectTools(declared []string) {
	if !slices.Contains(declared, language.ToolServer) || a.server(language.ToolServer) != nil {
		return
	}
	a.servers = append(a.servers, &server{name: language.ToolServer, connected: true})
	a.tellTools(object{"id": newID(), "method": "initialize", "params": object{
		"protocolVersion": "2025-11-25", "capabilities": object{}, "clientInfo": object{"name": "demo", "version": claudeVersion},
	}})
	a.tellTools(object{"method": "notifications/initialized"})
}

// team really calls one of a lead's tools. As the script's last step, it says all that the tool answered.
func (a *agent) team(arg string) {
	name, rest := firstWord(arg)
	var input object
	if name == "" || jsonx.Unmarshal([]byte(cmp.Or(strings.ReplaceAll(rest, " NEXT ", " THEN "), "{}")), &input) != nil {
		a.say(`That takes a tool and a JSON object, as in: spawn_chat {"prompt": "a task"}`)
		return
	}
	if a.server(language.ToolServer) == nil {
		a.say("This chat has no tools to lead a team. Make one with --lead.")
		return
	}
	a.callTeamTool(name, input)
	if len(a.turn.steps) == 0 && !a.halted() {
		a.say(a.turn.toolResult)
	}
}

func (a *agent) callTeamTool(name string, input object) {
	failed := false
	a.call(tool{name: "mcp__" + language.ToolServer + "__" + name, input: input, failed: &failed, run: func(toolCall) (string, any) {
		id := newID()
		a.awaitHost(toolRequest(object{"id": id, "method": "tools/call", "params": object{"name": name, "arguments": input}}))
		if a.turn.decision == nil {
			a.tellTools(object{"method": "notifications/cancelled", "params": object{"requestId": id}})
			failed = true
			return "The call was cancelled.", nil
		}
		answer := a.turn.decision.ToolAnswer
		failed = answer.Result.IsError || len(answer.Result.Content) == 0
		if len(answer.Result.Content) == 0 {
			return cmp.Or(answer.Error.Message, a.turn.decision.Message), nil
		}
		return answer.Result.Content[0].Text, nil
	}})
}

// save really writes a file, so that a chat has changes to show and to land.
func (a *agent) save(arg string) {
	path, text := firstWord(arg)
	a.saveFile(cmp.Or(path, "demo.txt"), strings.ReplaceAll(cmp.Or(text, "hello"), `\n`, "\n")+"\n")
}

func (a *agent) saveFile(path, content string) {
	failed := false
	a.call(tool{name: "Write", input: object{"file_path": path, "content": content}, needs: needsEdits, failed: &failed, run: func(toolCall) (string, any) {
		if err := writeIn(cmp.Or(a.folder, "."), path, content); err != nil {
			failed = true
			return err.Error(), nil
		}
		return "Wrote " + path, nil
	}})
}

func writeIn(folder, path, content string) error {
	if slices.ContainsFunc(strings.Split(filepath.Clean(path), "/"), func(part string) bool { return strings.HasPrefix(part, ".") }) {
		return errors.New("the demo agent writes no hidden file, and none outside its folder")
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return cmp.Or(root.MkdirAll(filepath.Dir(path), 0o750), root.WriteFile(path, []byte(content), 0o600))
}
