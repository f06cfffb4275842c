package acp

import (
	"maps"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (t *translator) setMode(mode string, then call, out *agent.Output) {
	option, known := t.settings.option(categoryMode), t.settings.modeIDs()
	switch {
	case len(known) == 0:
		then(nil, rpcerr.Params("", "the agent has no modes"), out)
	case !slices.Contains(known, mode):
		then(nil, rpcerr.Params("", "the agent has no mode %.80q; its modes are %q", mode, known), out)
	case slices.ContainsFunc(option.values(), func(c choice) bool { return c.Value == mode }):
		t.setOption(option.ID, jsonx.Must(mode), then, out)
	default:
		t.change("session/set_mode", jsonx.Object{"modeId": mode}, func() { t.settings.mode = mode }, then, out)
	}
}

func (t *translator) setModel(model string, then call, out *agent.Output) {
	switch id := t.settings.option(categoryModel).ID; {
	case id != "":
		t.setOption(id, jsonx.Must(model), then, out)
	case len(t.settings.models) > 0:
		t.change("session/set_model", jsonx.Object{"modelId": model}, func() { t.settings.model, t.launch.Model = model, model }, then, out)
	default:
		then(nil, rpcerr.Params("", "the agent offers no choice of model; put ${model} in its harness's argv or env"), out)
	}
}

func (t *translator) setEffort(effort string, then call, out *agent.Output) {
	if id := t.settings.option(categoryEffort).ID; id != "" {
		t.setOption(id, jsonx.Must(effort), then, out)
	} else {
		then(nil, rpcerr.Params("", "the agent offers no choice of effort"), out)
	}
}

func (t *translator) setConfig(id string, value jsonx.Raw, then call, out *agent.Output) {
	switch {
	case id == categoryMode:
		t.setMode(jsonx.Lenient[string](value), then, out)
	case id == categoryModel:
		t.setModel(jsonx.Lenient[string](value), then, out)
	case id == t.settings.option(categoryMode).ID: // the chat checks who may loosen a mode by that name only
		then(nil, rpcerr.Params("", "the option %.80q is the agent's mode; set it as mode", id), out)
	case id == "effort" && t.settings.option(id).ID == "":
		t.setEffort(jsonx.Lenient[string](value), then, out)
	default:
		t.setOption(id, value, then, out)
	}
}

func (t *translator) setOption(id string, value jsonx.Raw, then call, out *agent.Output) {
	params := jsonx.Object{"configId": id, "value": value}
	if string(value) == "true" || string(value) == "false" {
		params["type"] = "boolean"
	}
	t.change("session/set_config_option", params, func() {
		text := jsonx.Lenient[string](value)
		switch id {
		case t.settings.option(categoryMode).ID:
			t.settings.mode = text
		case t.settings.option(categoryModel).ID:
			t.settings.model, t.launch.Model = text, text
		default:
			config := fields{} // a copy, as the first one is the chat's
			maps.Copy(config, t.launch.Config)
			config[id], t.launch.Config = value, config
		}
	}, then, out)
}

// change asks for a change of the session, and calls taken if the agent agrees.
func (t *translator) change(method string, params jsonx.Object, taken func(), then call, out *agent.Output) {
	params["sessionId"] = t.sessionID
	finish := func(result jsonx.Raw, err *messages.Error, out *agent.Output) {
		if err == nil {
			taken()
			t.settings.takeOptions(jsonx.Lenient[fields](result)["configOptions"])
		}
		then(result, err, out)
	}
	t.request(method, params, func(result jsonx.Raw, err *messages.Error, out *agent.Output) {
		if !t.mayReopen(err) || t.turn != nil {
			finish(result, err, out)
			return
		}
		t.reopen(func(_ jsonx.Raw, failed *messages.Error, out *agent.Output) {
			if failed != nil {
				finish(nil, failed, out)
			} else {
				t.request(method, params, finish, out)
			}
		}, out)
	}, out)
}

func (t *translator) mayReopen(err *messages.Error) bool {
	return err != nil && err.Reason() == reasonNoSession && t.opening.phase == open
}

// answer reports the outcome of a chat's command.
func (t *translator) answer(key string, withOptions bool) call {
	return func(_ jsonx.Raw, err *messages.Error, out *agent.Output) {
		answer := agent.Answered{Key: key, Err: err}
		if err == nil && withOptions && t.settings.rawOptions != nil {
			answer.Result = jsonx.Must(jsonx.Object{"configOptions": t.settings.rawOptions})
		}
		out.Emit(answer)
		if err == nil {
			t.reportSettings(out)
		}
	}
}

func (t *translator) reportSettings(out *agent.Output) {
	if options := t.settings.rawOptions; options != nil {
		body := jsonx.Object{"sessionUpdate": record.KindConfigOptions, "configOptions": options}
		out.Emit(agent.Update{Kind: record.KindConfigOptions, Body: jsonx.Must(body)})
	}
	t.reportModeAndModel(out)
}

func (t *translator) reportModeAndModel(out *agent.Output) {
	if t.settings.mode != "" {
		out.Emit(agent.ModeChanged{ModeID: t.settings.mode})
	}
	if t.reported.AgentSessionID != "" {
		t.reportConversation(out)
	}
}

// wish is one setting of a launch.
type wish struct {
	name  string
	apply func(then call, out *agent.Output)
	// vital is set if the session must not go on without it.
	vital bool
}

// applyLaunch makes the launch's settings one by one. The model leads, as the other options may depend on it.
// A setting that has gone stale must not lock a person out of a conversation, so only a new one insists on all.
func (t *translator) applyLaunch(then call, out *agent.Output) {
	launch, isNew := t.launch, t.opening.phase == fresh
	var wishes []wish
	add := func(name, value, current string, vital bool, set func(string, call, *agent.Output)) {
		if value != "" && value != current {
			wishes = append(wishes, wish{name, func(then call, out *agent.Output) { set(value, then, out) }, vital})
		}
	}
	add("model", launch.Model, t.settings.model, isNew, t.setModel)
	add("effort", launch.Effort, "", isNew, t.setEffort)
	for _, id := range slices.Sorted(maps.Keys(launch.Config)) {
		wishes = append(wishes, wish{id, func(then call, out *agent.Output) { t.setConfig(id, launch.Config[id], then, out) }, isNew})
	}
	add("mode", launch.Mode, t.settings.mode, isNew || slices.Contains(t.settings.modeIDs(), launch.Mode), t.setMode)
	grant(wishes, then, out)
}

func grant(wishes []wish, then call, out *agent.Output) {
	if len(wishes) == 0 {
		then(nil, nil, out)
		return
	}
	wishes[0].apply(func(_ jsonx.Raw, err *messages.Error, out *agent.Output) {
		if err != nil {
			err.Message = "cannot set " + wishes[0].name + ": " + err.Message
			if wishes[0].vital {
				then(nil, err, out)
				return
			}
			out.Emit(agent.Noise{Text: err.Message})
		}
		grant(wishes[1:], then, out)
	}, out)
}
