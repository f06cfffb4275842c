package demo

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
)

// claudeVersion is the release of Claude Code whose protocol the agent speaks.
const claudeVersion = "2.1.358"

// request is the body of a control request.
type request struct {
	Subtype      string                   `json:"subtype"`
	CancelQueued bool                     `json:"cancel_queued"`
	SendNow      bool                     `json:"send_now"`
	ServerName   string                   `json:"serverName"`
	MessageUUID  string                   `json:"message_uuid"`
	Model        string                   `json:"model"`
	Mode         string                   `json:"mode"`
	TaskID       string                   `json:"task_id"`
	Target       string                   `json:"target_message_uuid"`
	Hooks        map[string][]hookMatcher `json:"hooks"`
	SDKServers   []string                 `json:"sdkMcpServers"`
	Settings     struct {
		Permissions *struct {
			Allow []string `json:"allow"`
		} `json:"permissions"`
	} `json:"settings"`
}

func (a *agent) control(id string, r request) {
	switch r.Subtype {
	case "initialize":
		a.connectTools(r.SDKServers)
		described := a.describe()
		if r.Hooks != nil {
			a.hooks, described["hooks_applied"] = r.Hooks, true
		}
		a.succeed(id, described)
	case "interrupt":
		if r.SendNow {
			a.succeed(id, object{"still_queued": uuidsOf(a.queue), "send_now": a.sendNow(r.MessageUUID)})
		} else {
			a.succeed(id, a.interrupt(r.CancelQueued))
		}
	case "cancel_async_message":
		a.succeed(id, object{"cancelled": a.withdraw(r.MessageUUID)})
	case "set_model":
		a.model = resolveModel(r.Model)
		if a.replay && len(a.conversation.rows) > 0 {
			a.user("<local-command-stdout>Set model to `"+a.model+"`</local-command-stdout>",
				object{"isReplay": true, "local_command_run": object{"command": "model", "args": r.Model}})
		}
		a.succeed(id, object{"model": a.model})
	case "set_permission_mode":
		a.requestMode(id, r.Mode)
	case "get_settings":
		a.succeed(id, object{"effective": object{}})
	case "apply_flag_settings":
		if granted := r.Settings.Permissions; granted != nil {
			a.rules = granted.Allow
		}
		a.succeed(id, object{})
	case "rewind_conversation":
		a.succeed(id, object{"rewound": a.conversation.rewind(r.Target)})
	case "stop_task":
		a.stopTask(r.TaskID)
		a.succeed(id, object{})
	case "get_usage":
		usd, byModel := a.totals()
		a.succeed(id, object{"session": object{"total_cost_usd": usd, "model_usage": byModel}})
	case "mcp_status":
		a.succeed(id, object{"mcpServers": a.listServers()})
	case "mcp_reconnect":
		a.reconnectServer(id, r.ServerName)
	case "get_context_usage":
		if a.noContext {
			a.fail(id, "get_context_usage is not supported in this context")
		} else {
			a.succeed(id, a.contextUsage())
		}
	default:
		a.refuse(id, "unsupported_request", "Unsupported control request subtype: "+r.Subtype)
	}
}

func (a *agent) succeed(id string, response object) {
	a.send(object{"type": "control_response", "response": object{"subtype": "success", "request_id": id, "response": response}})
}

func (a *agent) refuse(id, code, message string) {
	a.send(object{"type": "control_response", "response": object{"subtype": "error", "request_id": id, "error": message, "error_code": code}})
}

// fail is a refusal that has no code.
func (a *agent) fail(id, message string) {
	a.send(object{"type": "control_response", "response": object{"subtype": "error", "request_id": id, "error": message}})
}

func (a *agent) describe() object {
	var models []object
	for _, name := range []string{"default", "opus", "sonnet", "haiku"} {
		models = append(models, object{
			"value": name, "resolvedModel": resolveModel(name), "displayName": name + " (scripted)",
			"description": "Only a name: the demo agent calls no model",
		})
	}
	return object{
		"commands": listCommands(), "agents": []object{}, "models": models, "output_style": "default",
		"account": object{"tokenSource": "none"}, "claude_code_version": claudeVersion,
		"current_permission_mode": a.mode, "session_state": a.state,
		// However it is started, it does not pass for Claude Code.
		"acpmux_agent": object{"name": "demo", "title": "Scripted demo agent", "version": version.Number},
	}
}

func (a *agent) interrupt(cancelQueued bool) object {
	if t := a.turn; t != nil {
		t.interrupted = true
		if t.asking != "" {
			a.send(object{"type": "control_cancel_request", "request_id": t.asking})
			t.asking = ""
		}
	}
	if !cancelQueued {
		return object{"still_queued": uuidsOf(a.queue)}
	}
	cancelled := a.take(func(prompt) bool { return true })
	a.lifecycle("cancelled", cancelled...)
	return object{"still_queued": []string{}, "cancelled": uuidsOf(cancelled)}
}

// sendNow gets an unread message read: a command moves to the background for it, and anything else is interrupted.
func (a *agent) sendNow(id string) (outcome string) {
	switch {
	case a.turn == nil || !slices.Contains(uuidsOf(a.queue), id):
		return "nothing_waiting"
	case a.turn.sleeping:
		a.turn.hurried = true
		return "delivering"
	default:
		a.interrupt(false)
		return "stopped"
	}
}

// withdraw reports whether the message was still unread. One that has not come yet is dropped when it does.
func (a *agent) withdraw(id string) bool {
	if id == "" {
		return false
	}
	a.withdrawn[id] = true
	cancelled := a.take(func(p prompt) bool { return p.uuid == id })
	a.lifecycle("cancelled", cancelled...)
	return len(cancelled) > 0
}

func (a *agent) requestMode(id, name string) {
	switch mode, ok := resolveMode(name); {
	case !ok:
		a.refuse(id, "invalid_mode", "Cannot set permission mode: "+modeChoices)
	case mode == modeBypass && !a.mayBypass:
		a.refuse(id, "bypass_not_launched",
			"Cannot set permission mode to bypassPermissions because the session was not launched with --dangerously-skip-permissions")
	default:
		a.succeed(id, object{"mode": mode})
		a.setMode(mode)
	}
}

func (a *agent) setMode(mode string) {
	a.mode = mode
	a.system("status", object{"status": nil, "permissionMode": mode})
}
