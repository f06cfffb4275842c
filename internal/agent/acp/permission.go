package acp

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// toolLabel is what a policy and a person need of a call. A request may leave it to the call's updates.
type toolLabel struct{ title, kind string }

func (t *translator) noteTool(update fields) {
	id := jsonx.Lenient[string](update["toolCallId"])
	label, known := t.tools[id]
	switch status := jsonx.Lenient[string](update["status"]); {
	case status == "completed" || status == "failed":
		delete(t.tools, id)
	case known || len(t.tools) < maxOpen:
		t.tools[id] = toolLabel{cmp.Or(jsonx.Lenient[string](update["title"]), label.title), cmp.Or(jsonx.Lenient[string](update["kind"]), label.kind)}
	}
}

func (t *translator) onPermission(id, params jsonx.Raw, out *agent.Output) {
	var p struct {
		ToolCall messages.ToolCall           `json:"toolCall"`
		Options  []messages.PermissionOption `json:"options"`
	}
	if jsonx.Unmarshal(params, &p) != nil || len(p.Options) == 0 {
		respondError(id, messages.CodeInvalidParams, "a permission request needs a toolCall and options", out)
		return
	}
	if !t.served || len(t.asked) >= maxOpen {
		respondPermission(id, "", out)
		return
	}
	if t.turn != nil {
		t.turn.begun = true
	}
	tool, label := &p.ToolCall, t.tools[p.ToolCall.ToolCallID]
	tool.Title, tool.Kind = cmp.Or(tool.Title, label.title), cmp.Or(tool.Kind, label.kind)
	if option := t.teamOption(tool, p.Options); option != "" {
		respondPermission(id, option, out)
		return
	}
	t.lastID++
	key := strconv.Itoa(t.lastID)
	t.asked[key] = id
	asked := agent.PermissionAsked{
		Key: key, Request: messages.PermissionRequest{ToolCall: *tool, Options: p.Options},
		ForPerson: tool.Kind == "switch_mode", Background: t.turn == nil,
	}
	// ACP does not say what an agent remembers. For these kinds the known ones change their mode, and else only this very call is sure.
	if asked.ForPerson || tool.Kind == "edit" {
		for i := range p.Options {
			p.Options[i].LoosensMode = p.Options[i].Kind == "allow_always"
		}
	} else {
		asked.Grants = []record.Grant{{Grant: grantFor(tool)}}
	}
	if reason := sensitiveEdit(tool, t.launch.Cwd); reason != "" {
		asked.Guard, asked.Request.Reason = agent.Sensitive, reason
	}
	out.Emit(asked)
}

// grantFor leaves out what differs from one call to the next by its id alone.
func grantFor(tool *messages.ToolCall) messages.Grant {
	input := string(tool.RawInput)
	if tool.ToolCallID != "" {
		input = strings.ReplaceAll(input, strconv.Quote(tool.ToolCallID), "")
	}
	return record.GrantFor(cmp.Or(tool.Title, tool.Kind), tool.Kind, tool.Title, input, string(tool.Content), string(tool.Locations))
}

// controlling are the files and folders that decide what an agent, git or a shell runs.
var controlling = []string{
	".git", ".claude", ".codex", ".gemini", ".opencode", "opencode.json", "opencode.jsonc", ".mcp.json",
	".gitconfig", ".bashrc", ".bash_profile", ".zshrc", ".zprofile", ".profile",
}

// sensitiveEdit says why an edit is more than one of the chat's own files, if it is.
func sensitiveEdit(tool *messages.ToolCall, cwd string) string {
	if tool.Kind != "edit" {
		return ""
	}
	for _, place := range slices.Concat(jsonx.Lenient[[]fields](tool.Locations), jsonx.Lenient[[]fields](tool.Content)) {
		path := jsonx.Lenient[string](place["path"])
		if filepath.IsAbs(path) {
			path, _ = filepath.Rel(cwd, path)
		}
		switch parts := strings.Split(strings.ToLower(path), "/"); {
		case path == "":
		case !filepath.IsLocal(path):
			return "It edits a file outside the chat's folder"
		case slices.ContainsFunc(parts, func(part string) bool { return slices.Contains(controlling, part) }):
			return "It edits a file that decides what is run"
		}
	}
	return ""
}

func (t *translator) decide(c agent.Decide, out *agent.Output) {
	if id, open := t.asked[c.Key]; open {
		delete(t.asked, c.Key)
		respondPermission(id, c.OptionID, out)
	}
}

func respondPermission(id jsonx.Raw, optionID string, out *agent.Output) {
	outcome := jsonx.Object{"outcome": "cancelled"}
	if optionID != "" {
		outcome = jsonx.Object{"outcome": "selected", "optionId": optionID}
	}
	out.Write(jsonx.Object{"jsonrpc": "2.0", "id": id, "result": jsonx.Object{"outcome": outcome}})
}

func (t *translator) onRetraction(params jsonx.Raw, out *agent.Output) {
	retracted := jsonx.Lenient[fields](params)["requestId"]
	for key, id := range t.asked {
		if bytes.Equal(id, retracted) {
			delete(t.asked, key)
			respondError(id, codeCancelled, "Request cancelled", out)
			out.Emit(agent.PermissionRetracted{Key: key})
		}
	}
}
