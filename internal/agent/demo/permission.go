package demo

import (
	"cmp"
	"slices"
	"strings"
)

// decision is the host's answer to a permission request.
type decision struct {
	Behavior     string `json:"behavior"`
	Message      string `json:"message"`
	Interrupt    bool   `json:"interrupt"`
	UpdatedInput struct {
		Answers map[string]string `json:"answers"`
	} `json:"updatedInput"`
	UpdatedPermissions []struct {
		Type string `json:"type"`
		Mode string `json:"mode"`
	} `json:"updatedPermissions"`
	// ToolAnswer is the answer to a message for the host's MCP server instead.
	ToolAnswer toolAnswer `json:"mcp_response"`
}

func (d decision) allows() bool { return d.Behavior == "allow" }

// permit decides by the mode whether a call may run, or asks the host.
func (a *agent) permit(id string, t tool) decision {
	switch {
	case t.needs == needsNothing,
		t.needs == needsEdits && a.mode == modeAcceptEdits,
		t.needs == needsCommand && (a.allowed[t.command] || slices.ContainsFunc(a.rules, t.fits)),
		t.needs != needsUser && a.mode == modeBypass:
		return decision{Behavior: "allow"}
	case a.mode == modeDontAsk:
		message := "Permission to use " + t.name + " has been denied because the agent is running in don't ask mode."
		a.system("permission_denied", object{"tool_name": t.name, "tool_use_id": id, "decision_reason_type": "mode", "message": message})
		return decision{Message: message}
	}
	d := a.askHost(permissionRequest(id, t))
	if !d.allows() {
		return d
	}
	for _, update := range d.UpdatedPermissions {
		if update.Type == "addRules" {
			a.allowed[t.command] = true
		} else if mode, ok := resolveMode(update.Mode); ok && update.Type == "setMode" {
			a.setMode(mode)
		}
	}
	return d
}

func (t tool) fits(rule string) bool {
	return strings.NewReplacer(`\\`, `\`, `\(`, "(", `\)`, ")").Replace(rule) == t.name+"("+t.command+")"
}

func permissionRequest(id string, t tool) object {
	request := object{"subtype": "can_use_tool", "tool_name": t.name, "display_name": t.name, "input": t.input, "tool_use_id": id}
	switch t.needs {
	case needsUser:
		request["requires_user_interaction"] = true
	case needsEdits:
		request["permission_suggestions"] = []object{{"type": "setMode", "mode": modeAcceptEdits, "destination": "session"}}
	default:
		request["permission_suggestions"] = []object{{
			"type": "addRules", "behavior": "allow", "destination": "localSettings",
			"rules": []object{{"toolName": t.name, "ruleContent": t.command}},
		}}
	}
	return request
}

func (a *agent) askHost(request object) decision {
	a.setState("requires_action")
	a.awaitHost(request)
	a.setState("running")
	return *cmp.Or(a.turn.decision, &decision{Message: "Tool permission request failed: the input closed before an answer came"})
}

func (a *agent) awaitHost(request object) {
	t := a.turn
	t.asking, t.decision = newID(), nil
	a.send(object{"type": "control_request", "request_id": t.asking, "request": request})
	for t.decision == nil && !a.halted() && a.lines != nil {
		a.handleNext(nil)
	}
	t.asking = ""
}

// answered takes the host's answer, unless the request was retracted.
func (a *agent) answered(in input, line []byte) {
	t := a.turn
	if t == nil || t.asking == "" || t.asking != in.Response.RequestID {
		return
	}
	if a.replay {
		a.write(slices.Concat(line, []byte("\n")))
	}
	d := in.Response.Decision
	d.Message = cmp.Or(d.Message, in.Response.Error, "Permission denied")
	t.decision, t.interrupted = &d, d.Interrupt && !d.allows()
}
