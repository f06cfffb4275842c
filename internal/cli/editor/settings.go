package editor

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The ids, and categories, of the options that the bridge adds.
const (
	optionMode  = "mode"
	optionModel = "model"
)

// settings are a chat's mode, model and options.
type settings struct {
	modes  []messages.Mode
	models []messages.Model
	model  string
	// reported is the part that an agent's updates replace.
	reported struct {
		Mode    string    `json:"currentModeId"`
		Options jsonx.Raw `json:"configOptions"`
	}
}

func settingsOf(detail *messages.Detail) settings {
	s := settings{model: detail.Model}
	s.offer(detail.Modes, detail.Models, detail.ConfigOptions)
	return s
}

func (s *settings) offer(modes *messages.Modes, models []messages.Model, options jsonx.Raw) {
	s.models, s.reported.Options = models, options
	if modes != nil {
		s.modes, s.reported.Mode = modes.AvailableModes, modes.CurrentModeID
	}
}

// state is what an editor is told when it opens the chat.
func (s *settings) state() jsonx.Object {
	state := jsonx.Object{"configOptions": s.options()}
	if len(s.modes) > 0 {
		state["modes"] = messages.Modes{CurrentModeID: s.reported.Mode, AvailableModes: s.modes}
	}
	return state
}

// agentHas reports whether the agent has an option of its own with this id or category.
func (s *settings) agentHas(name string) bool {
	var options []jsonx.Object
	_ = jsonx.Unmarshal(s.reported.Options, &options)
	return slices.ContainsFunc(options, func(o jsonx.Object) bool { return o["id"] == name || o["category"] == name })
}

// options adds the mode and the model to the agent's, since an editor that gets options shows nothing else.
func (s *settings) options() jsonx.Raw {
	var all, own, modes, models []any
	add := func(id, name, current string, values []any) {
		if len(values) > 0 && !s.agentHas(id) {
			all = append(all, jsonx.Object{"id": id, "category": id, "name": name, "type": "select", "currentValue": current, "options": values})
		}
	}
	for _, mode := range s.modes {
		modes = append(modes, jsonx.Object{"value": mode.ID, "name": mode.Name})
	}
	add(optionMode, "Mode", s.reported.Mode, modes)
	if len(s.models) > 0 {
		offered, current := s.models, cmp.Or(s.model, s.models[0].ModelID)
		if !slices.ContainsFunc(offered, func(m messages.Model) bool { return m.ModelID == current }) {
			offered = append(slices.Clip(offered), messages.Model{ModelID: current, Name: current})
		}
		for _, model := range offered {
			models = append(models, jsonx.Object{"value": model.ModelID, "name": model.Name})
		}
		add(optionModel, "Model", current, models)
	}
	_ = jsonx.Unmarshal(s.reported.Options, &own)
	return configOptions(jsonx.Must(append(all, own...)))
}

// changeSettings tells the editor what a record changed. It knows the outcome of the history already.
func (b *bridge) changeSettings(c *chat, change func(*settings)) {
	if c.seq <= c.history {
		return
	}
	s := &c.settings
	mode, options := s.reported.Mode, s.options()
	change(s)
	if s.reported.Mode != mode {
		b.update(c, jsonx.Must(jsonx.Object{"sessionUpdate": record.KindCurrentMode, "currentModeId": s.reported.Mode}))
	}
	if now := s.options(); !bytes.Equal(now, options) {
		b.update(c, jsonx.Must(jsonx.Object{"sessionUpdate": record.KindConfigOptions, "configOptions": now}))
	}
}

func (b *bridge) setMode(id jsonx.Raw, c *chat, p *params) {
	follow.Ask(b.link, messages.SetMode{SessionID: c.id, ModeID: p.ModeID}, func(_ *jsonx.Raw, err error) { b.editor.reply(id, messages.Empty{}, err) })
}

func (b *bridge) setOption(id jsonx.Raw, c *chat, p *params) {
	var request messages.Request = messages.SetConfigOption{SessionID: c.id, ConfigID: p.ConfigID, Value: p.Value}
	var value string
	if jsonx.Unmarshal(p.Value, &value) == nil && !c.settings.agentHas(p.ConfigID) {
		switch p.ConfigID {
		case optionMode:
			request = messages.SetMode{SessionID: c.id, ModeID: value}
		case optionModel:
			request = messages.SetModel{SessionID: c.id, ModelID: value}
		}
	}
	follow.Ask(b.link, request, func(answer *jsonx.Raw, err error) {
		_ = jsonx.Unmarshal(*answer, &c.settings.reported) // an agent may give its new options here alone
		b.editor.reply(id, jsonx.Object{"configOptions": c.settings.options()}, err)
	})
}
