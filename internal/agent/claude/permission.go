package claude

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Each is both an option's id and its kind.
const (
	allowOnce   = "allow_once"
	allowAlways = "allow_always"
	rejectOnce  = "reject_once"
)

type toolRequest struct {
	Subtype     string    `json:"subtype"`
	Tool        string    `json:"tool_name"`
	ToolUseID   string    `json:"tool_use_id"`
	Input       jsonx.Raw `json:"input"`
	Suggestions jsonx.Raw `json:"permission_suggestions"`
	AgentID     string    `json:"agent_id"`
	ForPerson   bool      `json:"requires_user_interaction"`
	// These say why it asks.
	Reason     jsonx.Raw `json:"decision_reason"`
	ReasonType jsonx.Raw `json:"decision_reason_type"`
	AskRule    jsonx.Raw `json:"matched_ask_rule"`
	// A hook may have asked although a safety check is given as the reason.
	HookAsked  jsonx.Raw `json:"hook_asked"`
	HookReason jsonx.Raw `json:"hook_ask_reason"`
}

// ask is a request that waits for a decision.
type ask struct {
	tool, call string
	input      jsonx.Raw
	// grants are what allow_always adds.
	grants []grant
}

func (t *translator) askPermission(key string, r *toolRequest, out *agent.Output) {
	if _, open := t.asks[key]; open {
		return
	}
	a := ask{tool: r.Tool, call: r.ToolUseID, input: r.Input}
	request := messages.PermissionRequest{ToolCall: describe(cmp.Or(r.ToolUseID, key), r.Tool, r.Input, t.launch.Cwd)}
	allow, always, reject := "Allow", "", "Reject"
	switch r.Tool {
	case toolAsk:
		allow, reject = "Answer", "Skip"
		request.Questions = questions(lenient[input](r.Input))
	case toolExitPlan:
		allow, always, reject = "Yes", "Yes, auto-accept edits", "No, keep planning"
		a.grants = []grant{acceptEdits()}
	default:
		a.grants, always = grantsFor(lenient[[]grant](r.Suggestions))
	}
	for _, option := range [...]struct{ id, name string }{{allowOnce, allow}, {allowAlways, always}, {rejectOnce, reject}} {
		if option.name != "" {
			request.Options = append(request.Options, messages.PermissionOption{
				OptionID: option.id, Name: option.name, Kind: option.id, LoosensMode: option.id == allowAlways && slices.ContainsFunc(a.grants, setsMode),
			})
		}
	}

	background := r.AgentID != "" && t.reported.tasks > 0 || t.prompt == nil && !t.turn.running
	if !background {
		t.announceTurn(out)
	}
	var guard agent.Guard
	guard, request.Reason = t.guardOf(r, request.ToolCall.Kind)
	kept := toKeep(a.grants)
	if t.settings.served { // the chat sets the rest, in a way that it can take back
		a.grants = slices.DeleteFunc(a.grants, func(g grant) bool { return !setsMode(g) })
	}
	t.asks[key] = a
	out.Emit(agent.PermissionAsked{
		Key: key, Request: request, Background: background, Guard: guard, Grants: kept,
		ForPerson: r.ForPerson || r.Tool == toolAsk || r.Tool == toolExitPlan,
	})
}

func (t *translator) decide(c agent.Decide, out *agent.Output) {
	a, open := t.asks[c.Key]
	if !open {
		return
	}
	delete(t.asks, c.Key)
	if c.OptionID != allowOnce && c.OptionID != allowAlways {
		call := t.calls[a.call]
		call.refused = messages.ToolRejected
		if c.OptionID == "" {
			call.refused = messages.ToolCancelled
		}
		t.calls[a.call] = call
	}
	respond(c.Key, jsonx.Object{"subtype": "success", "response": a.verdict(c)}, out)
}

func (a *ask) verdict(c agent.Decide) jsonx.Object {
	if c.OptionID != allowOnce && c.OptionID != allowAlways {
		return jsonx.Object{"behavior": "deny", "message": a.denial(c.OptionID)}
	}
	verdict := jsonx.Object{"behavior": "allow"}
	if in := lenient[input](a.input); in != nil {
		verdict["updatedInput"] = a.input
		if a.tool == toolAsk && len(c.Answers) > 0 {
			in["answers"] = jsonx.Must(c.Answers)
			verdict["updatedInput"] = in
		}
	}
	if c.OptionID == allowAlways && len(a.grants) > 0 {
		verdict["updatedPermissions"] = a.grants
	}
	return verdict
}

// denial is what the model is told.
func (a *ask) denial(optionID string) string {
	switch {
	case optionID == "":
		return "The request was cancelled before anyone allowed it."
	case a.tool == toolAsk:
		return "The user chose not to answer."
	case a.tool == toolExitPlan:
		return "The user did not approve the plan. Stay in plan mode."
	}
	return "Permission for this tool use was denied."
}

func (t *translator) onRetraction(f *requestFrame, out *agent.Output) {
	if _, open := t.asks[f.RequestID]; open {
		delete(t.asks, f.RequestID)
		out.Emit(agent.PermissionRetracted{Key: f.RequestID})
	}
}
