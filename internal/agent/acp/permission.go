package acp

import (
	"bytes"
	"cmp"
	"strconv"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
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
	t.lastID++
	key := strconv.Itoa(t.lastID)
	t.asked[key] = id
	out.Emit(agent.PermissionAsked{
		Key: key, Request: messages.PermissionRequest{ToolCall: *tool, Options: p.Options},
		ForPerson: tool.Kind == "switch_mode", Background: t.turn == nil,
	})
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
