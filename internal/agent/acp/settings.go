package acp

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The categories of config options that stand for a chat's own settings.
const (
	categoryMode   = "mode"
	categoryModel  = "model"
	categoryEffort = "thought_level"
)

// settings are a session's, as the agent last gave them. It offers modes and models in lists, as options, or both.
type settings struct {
	mode, model string
	modes       []messages.Mode
	models      []messages.Model
	options     []option
	rawOptions  jsonx.Raw
}

type option struct {
	ID       string    `json:"id"`
	Category string    `json:"category"`
	Current  jsonx.Raw `json:"currentValue"`
	Choices  []choice  `json:"options"`
}

// choice is a value, or a group of them.
type choice struct {
	Value       string   `json:"value"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Group       []choice `json:"options"`
}

func readSettings(session fields) settings {
	modes, models := jsonx.Lenient[messages.Modes](session["modes"]), jsonx.Lenient[fields](session["models"])
	s := settings{
		mode: modes.CurrentModeID, modes: modes.AvailableModes,
		model: jsonx.Lenient[string](models["currentModelId"]), models: jsonx.Lenient[[]messages.Model](models["availableModels"]),
	}
	s.takeOptions(session["configOptions"])
	return s
}

func (s *settings) takeOptions(raw jsonx.Raw) {
	listed := jsonx.Lenient[[]jsonx.Raw](raw)
	if listed == nil {
		return
	}
	s.rawOptions, s.options = tidy(raw), nil
	for _, entry := range listed {
		s.options = append(s.options, jsonx.Lenient[option](entry))
	}
	s.mode = cmp.Or(jsonx.Lenient[string](s.option(categoryMode).Current), s.mode)
	s.model = cmp.Or(jsonx.Lenient[string](s.option(categoryModel).Current), s.model)
}

// option finds the option of a category. Its ID is empty if there is none.
func (s *settings) option(category string) option {
	i := slices.IndexFunc(s.options, func(o option) bool { return o.ID == category })
	if i < 0 {
		i = slices.IndexFunc(s.options, func(o option) bool { return o.Category == category })
	}
	if i < 0 {
		return option{}
	}
	return s.options[i]
}

func (o option) values() (values []choice) {
	for _, c := range o.Choices {
		if c.Group == nil {
			values = append(values, c)
		}
		values = append(values, c.Group...)
	}
	return values
}

func (s *settings) listModes() *messages.Modes {
	modes := s.modes
	if len(modes) == 0 {
		for _, c := range s.option(categoryMode).values() {
			modes = append(modes, messages.Mode{ID: c.Value, Name: c.Name, Description: c.Description})
		}
	}
	if len(modes) == 0 {
		return nil
	}
	return &messages.Modes{CurrentModeID: s.mode, AvailableModes: modes}
}

func (s *settings) listModels() (models []messages.Model) {
	for _, c := range s.option(categoryModel).values() {
		models = append(models, messages.Model{ModelID: c.Value, Name: c.Name, Description: c.Description})
	}
	if models == nil {
		return s.models
	}
	return models
}

func (s *settings) modeIDs() (ids []string) {
	if modes := s.listModes(); modes != nil {
		for _, mode := range modes.AvailableModes {
			ids = append(ids, mode.ID)
		}
	}
	return ids
}
