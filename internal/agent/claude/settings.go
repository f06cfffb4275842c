package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	effortOption  = "effort"
	defaultEffort = "default"
)

type settings struct {
	mode, effort string
	// efforts are the levels that some model takes, after the default.
	efforts []string
	models  []messages.Model
	// modelChanges counts the set_model requests not yet answered.
	modelChanges int
	// served is set if this Claude Code gives its settings, and so takes ours too.
	served bool
	// strictMode is the mode that the user's settings choose, if that is stricter than the default. askRules are theirs too.
	strictMode string
	askRules   []string
}

func (t *translator) onSettings(r reply, _ *agent.Output) {
	effective := lenient[struct {
		Effective *struct {
			Permissions struct {
				DefaultMode string   `json:"defaultMode"`
				Ask         []string `json:"ask"`
			} `json:"permissions"`
		} `json:"effective"`
	}](r.Response).Effective
	if effective == nil {
		return
	}
	t.settings.served, t.settings.askRules = true, effective.Permissions.Ask
	if mode := effective.Permissions.DefaultMode; mode == "plan" || mode == "dontAsk" {
		t.settings.strictMode = mode
	}
}

func launchSettings(launch agent.Launch) settings {
	return settings{
		// Always named, or a default in the user's settings could act without the chat's policy being asked.
		mode:    cmp.Or(launch.Mode, "default"),
		effort:  cmp.Or(lenient[string](launch.Config[effortOption]), launch.Effort, defaultEffort),
		efforts: []string{defaultEffort},
	}
}

func (s *settings) modes() *messages.Modes {
	modes := []messages.Mode{
		{ID: "default", Name: "Default", Description: "Asks before edits and commands"},
		{ID: "acceptEdits", Name: "Accept edits", Description: "Edits files without asking"},
		{ID: "plan", Name: "Plan", Description: "Reads and plans, and changes nothing"},
		{ID: "dontAsk", Name: "Don't ask", Description: "Refuses whatever is not already allowed"},
		{ID: "auto", Name: "Auto", Description: "Lets a model decide what is safe to run"},
	}
	// Claude Code switches to this one only if it was started in it.
	if s.mode == "bypassPermissions" {
		modes = append(modes, messages.Mode{ID: s.mode, Name: "Bypass permissions", Description: "Runs everything without asking"})
	}
	return &messages.Modes{CurrentModeID: s.mode, AvailableModes: modes}
}

func (s *settings) offerEfforts(levels []string) {
	for _, level := range levels {
		if level != "" && !slices.Contains(s.efforts, level) {
			s.efforts = append(s.efforts, level)
		}
	}
}

// configOptions leaves out the mode and the model, which have requests of their own and so one source each.
func (s *settings) configOptions() jsonx.Raw {
	var choices []jsonx.Object
	for _, level := range s.efforts {
		choices = append(choices, jsonx.Object{"value": level, "name": level})
	}
	current := s.effort
	if !slices.Contains(s.efforts, current) { // Claude Code ignores a level it does not know
		current = defaultEffort
	}
	return jsonx.Must([]jsonx.Object{{
		"id": effortOption, "name": "Effort", "description": "How hard the model thinks",
		"category": "thought_level", "type": "select", "currentValue": current, "options": choices,
	}})
}

func (t *translator) setMode(c agent.SetMode, out *agent.Output) {
	t.request(jsonx.Object{"subtype": "set_permission_mode", "mode": c.ModeID}, func(r reply, out *agent.Output) {
		if r.failed() {
			out.Emit(agent.Answered{Key: c.Key, Err: r.refusal()})
			return
		}
		// The answer goes first: where an alias was asked for, the mode's real name then has the last word.
		out.Emit(done(c.Key))
		t.settings.mode = cmp.Or(lenient[struct {
			Mode string `json:"mode"`
		}](r.Response).Mode, c.ModeID)
		out.Emit(agent.ModeChanged{ModeID: t.settings.mode})
	}, out)
}

func (t *translator) modeIs(mode string, out *agent.Output) {
	if mode != "" && mode != t.settings.mode {
		t.settings.mode = mode
		out.Emit(agent.ModeChanged{ModeID: mode})
	}
}

func (t *translator) setModel(c agent.SetModel, out *agent.Output) {
	t.settings.modelChanges++
	t.request(jsonx.Object{"subtype": "set_model", "model": c.ModelID}, func(r reply, out *agent.Output) {
		t.settings.modelChanges--
		if r.failed() {
			out.Emit(agent.Answered{Key: c.Key, Err: r.refusal()})
			return
		}
		out.Emit(done(c.Key))
		resolved := lenient[struct {
			Model string `json:"model"`
		}](r.Response).Model
		t.conversationIs(t.reported.conversation.AgentSessionID, resolved, out)
	}, out)
}

func (t *translator) setConfig(c agent.SetConfig, out *agent.Output) {
	level := lenient[string](c.Value)
	var problem string
	switch {
	case c.ConfigID != effortOption:
		problem = fmt.Sprintf("Claude Code has no option %q: its one option is %s", c.ConfigID, effortOption)
	case !slices.Contains(t.settings.efforts, level):
		problem = "effort must be one of " + strings.Join(t.settings.efforts, ", ")
	}
	if problem != "" {
		out.Emit(agent.Answered{Key: c.Key, Err: invalid(problem)})
		return
	}
	var value any
	if level != defaultEffort {
		value = level
	}
	t.request(jsonx.Object{"subtype": "apply_flag_settings", "settings": jsonx.Object{"effortLevel": value}}, func(r reply, out *agent.Output) {
		if r.failed() {
			out.Emit(agent.Answered{Key: c.Key, Err: r.refusal()})
			return
		}
		t.showEffort(level, out)
		out.Emit(agent.Answered{Key: c.Key, Result: jsonx.Must(jsonx.Object{"configOptions": t.settings.configOptions()})})
	}, out)
}

// followCommand asks what a slash command has set, since no frame says so.
func (t *translator) followCommand(command, arguments string, out *agent.Output) {
	if command == "" || !t.settings.served {
		return
	}
	before := t.reported.conversation.Model
	t.request(jsonx.Object{"subtype": "get_settings"}, func(r reply, out *agent.Output) {
		applied := lenient[struct {
			Applied struct {
				Model  string `json:"model"`
				Effort string `json:"effort"`
			} `json:"applied"`
		}](r.Response).Applied
		// What is applied may be a default, or an alias resolved, which is not to be kept in place of the person's word.
		switch {
		case applied.Model == "":
		case command == "/model" && t.settings.knowsModel(arguments):
			t.modelIs(arguments, applied.Model, out)
		case applied.Model == before:
		case command == "/model" || command == "/config" || command == "/fast":
			t.modelIs(applied.Model, applied.Model, out)
		}
		switch level := strings.ToLower(arguments); {
		case command != "/effort" || r.failed():
		case level == "auto" || level == "unset":
			t.effortIs(defaultEffort, out)
		case level == applied.Effort && level != "":
			t.effortIs(level, out)
		}
	}, out)
}

// knowsModel counts opusplan too, which is not offered, and stands for no one model.
func (s *settings) knowsModel(id string) bool {
	return id == "opusplan" || slices.ContainsFunc(s.models, func(m messages.Model) bool { return m.ModelID == id })
}

func (t *translator) modelIs(chosen, resolved string, out *agent.Output) {
	out.Emit(agent.ModelChanged{ModelID: chosen})
	t.conversationIs(t.reported.conversation.AgentSessionID, resolved, out)
}

func (t *translator) effortIs(level string, out *agent.Output) {
	if level != t.settings.effort {
		t.settings.offerEfforts([]string{level})
		t.showEffort(level, out)
		out.Emit(agent.ConfigChanged{ConfigID: effortOption, Value: jsonx.Must(level)})
	}
}

func (t *translator) showEffort(level string, out *agent.Output) {
	t.settings.effort = level
	t.update(record.KindConfigOptions, jsonx.Object{"configOptions": t.settings.configOptions()}, "", out)
}
