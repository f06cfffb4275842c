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

type phase int

const (
	starting phase = iota
	serving
	refused
)

type startup struct {
	phase phase
	// early holds what a resumed conversation says before Claude Code answers initialize.
	early []agent.Event
}

const capabilities = `{"loadSession":true,"promptCapabilities":{"image":true,"audio":false,"embeddedContext":true},` +
	`"mcpCapabilities":{"http":true,"sse":true},"sessionCapabilities":{"fork":{},"resume":{}}}`

func (t *translator) Start(out *agent.Output) {
	if _, err := mcpServers(t.launch.MCPServers); err != nil {
		t.refuse(agent.StartFailed{Err: invalid(err.Error())}, out)
		return
	}
	// These go first, so that their replies are in by then, and nothing waits for an agent that gives none.
	t.request(jsonx.Object{"subtype": "get_settings"}, t.onSettings, out)
	t.request(jsonx.Object{"subtype": "get_binary_version"}, t.onVersion, out)
	if len(t.launch.Grants) > 0 {
		t.applyGrants(t.launch.Grants, out)
	}
	t.request(t.greeting(), t.onInitialized, out)
}

// readWhileStarting lets nothing but noise reach the chat ahead of the start's outcome.
func (t *translator) readWhileStarting(line []byte, out *agent.Output) {
	from := len(out.Events)
	t.decode(line, out)
	if t.startup.phase == serving {
		out.Events = append(out.Events, t.startup.early...)
		t.startup.early = nil
		return
	}
	events := slices.Clone(out.Events[from:])
	out.Events = out.Events[:from]
	for _, event := range events {
		switch event.(type) {
		case agent.Noise, agent.ResumeFailed, agent.StartFailed:
			out.Emit(event)
		default:
			t.startup.early = append(t.startup.early, event)
		}
	}
}

type slashCommand struct {
	Name         string `json:"name"`
	Description  string `json:"description"`
	ArgumentHint string `json:"argumentHint"`
}

type modelInfo struct {
	Value       string   `json:"value"`
	DisplayName string   `json:"displayName"`
	Description string   `json:"description"`
	Efforts     []string `json:"supportedEffortLevels"`
}

func (t *translator) onInitialized(r reply, out *agent.Output) {
	if t.startup.phase != starting {
		return
	}
	if r.failed() {
		t.refuse(startFailed(r.Error, r.ErrorCode), out)
		return
	}
	strict := t.settings.strictMode
	if strict == "" || t.launch.Mode != "" {
		t.serve(r, "", out)
		return
	}
	t.request(jsonx.Object{"subtype": "set_permission_mode", "mode": strict}, func(set reply, out *agent.Output) {
		if set.failed() {
			t.refuse(startFailed("it refused the mode "+strict+" that its settings choose: "+set.Error, set.ErrorCode), out)
		} else {
			t.serve(r, strict, out)
		}
	}, out)
}

// serve takes the reply to initialize, and the mode that has been set since, if any.
func (t *translator) serve(r reply, mode string, out *agent.Output) {
	info := lenient[struct {
		Commands jsonx.Raw `json:"commands"`
		Models   jsonx.Raw `json:"models"`
		Version  string    `json:"claude_code_version"`
		Mode     string    `json:"current_permission_mode"`
		// Agent is given by one that only speaks like Claude Code.
		Agent *messages.Implementation `json:"acpmux_agent"`
	}](r.Response)

	var models []messages.Model
	for _, m := range lenient[[]modelInfo](info.Models) {
		models = append(models, messages.Model{ModelID: m.Value, Name: cmp.Or(m.DisplayName, m.Value), Description: m.Description})
		t.settings.offerEfforts(m.Efforts)
	}
	t.settings.mode = cmp.Or(mode, info.Mode, t.settings.mode)
	t.settings.models = models
	t.release.greeted(info.Version)
	t.startup.phase = serving
	out.Emit(agent.Ready{
		AgentSessionID:    t.sessionID,
		AgentInfo:         cmp.Or(info.Agent, &messages.Implementation{Name: "claude-code", Title: "Claude Code", Version: t.release.version}),
		AgentCapabilities: jsonx.Raw(capabilities),
		Modes:             t.settings.modes(),
		Models:            models,
		ConfigOptions:     t.settings.configOptions(),
		Steering:          true,
		Withdraws:         true,
		Reconnects:        true,
		Meters:            true,
		Revokes:           t.settings.served,
	})
	if t.launch.Resume != "" {
		t.reportTimers(r, true, out)
		t.resumeMeter(out)
	}
	t.listCommands(lenient[[]slashCommand](info.Commands), out)
}

func (t *translator) listCommands(commands []slashCommand, out *agent.Output) {
	var available []jsonx.Object
	for _, c := range commands {
		if strings.HasPrefix(c.Name, "__") { // Claude Code's own plumbing
			continue
		}
		command := jsonx.Object{"name": c.Name, "description": c.Description}
		if c.ArgumentHint != "" {
			command["input"] = jsonx.Object{"hint": c.ArgumentHint}
		}
		available = append(available, command)
	}
	t.update(record.KindCommands, jsonx.Object{"availableCommands": available}, "", out)
}

// onStartupFailure takes the result that Claude Code writes instead of answering initialize.
func (t *translator) onStartupFailure(r *result, out *agent.Output) {
	text := r.errorText()
	gone := r.StartupFailure == "resume_target_not_found" ||
		strings.HasPrefix(text, "No conversation found") ||
		strings.HasPrefix(text, "No message found") // a fork's mark; this failure has no code
	if gone && t.launch.Resume != "" {
		t.refuse(agent.ResumeFailed{Reason: text}, out)
	} else {
		t.refuse(startFailed(text, r.StartupFailure), out)
	}
}

func (t *translator) refuse(why agent.Event, out *agent.Output) {
	if t.startup.phase == starting {
		t.startup.phase = refused
		out.Emit(why)
	}
}

func startFailed(text, code string) agent.StartFailed {
	err := &messages.Error{Code: messages.CodeInternal, Message: "Claude Code did not start: " + text}
	if code != "" {
		err.Data = jsonx.Object{"agentCode": code}
	}
	return agent.StartFailed{Err: err}
}

func invalid(message string) *messages.Error {
	return &messages.Error{Code: messages.CodeInvalidParams, Message: message}
}
