package record

import (
	"cmp"
	"maps"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Settings are what is chosen for a chat's agent. They travel whole: from the request that makes the chat into its
// log, on to a fork or a fallback, and to each launch. What is empty is left to the agent.
type Settings struct {
	Model  string `json:"model,omitzero"`
	Mode   string `json:"modeId,omitzero"`
	Effort string `json:"effort,omitzero"`
	// Config holds the agent's own options.
	Config map[string]jsonx.Raw `json:"config,omitempty"`
	// Lead gives it the tools to lead a team.
	Lead bool `json:"lead,omitzero"`
}

// SettingsFor is what a request chooses, and its harness where it does not.
func SettingsFor(asked messages.ChatOptions, h messages.Harness) Settings {
	return Settings{Model: cmp.Or(asked.Model, h.Model), Effort: cmp.Or(asked.Effort, h.Effort), Lead: asked.Lead}
}

// MovedTo is what holds after a failover to a harness that has settings of its own.
func (s Settings) MovedTo(own Settings, sameFamily bool) Settings {
	if !sameFamily { // other agents have other modes, models and options
		s.Model, s.Mode, s.Effort, s.Config = "", "", "", nil
	}
	if own.Effort != "" {
		s.Config = maps.Clone(s.Config)
		maps.DeleteFunc(s.Config, func(id string, _ jsonx.Raw) bool { return IsEffort(id) })
	}
	s.Model, s.Effort = cmp.Or(own.Model, s.Model), cmp.Or(own.Effort, s.Effort)
	return s
}

// IsEffort reports whether an option is one by which agents take the effort.
func IsEffort(option string) bool {
	return option == "effort" || option == "reasoning_effort" || option == "thought_level"
}

// Harmless reports whether an option is known to leave alone what the agent may do unasked.
func Harmless(option string) bool { return option == "model" || IsEffort(option) }

// The kinds that change a setting.
const (
	KindMode    = "mode"
	KindModel   = "model"
	KindConfig  = "config"
	KindPolicy  = "policy"
	KindLead    = "lead"
	KindRenamed = "renamed"
)

var settingKinds = []Kind{
	kind[Mode](KindMode, durable, Transcript, asItself),
	kind[Model](KindModel, durable, Transcript, asItself),
	kind[Config](KindConfig, durable, Transcript, asItself),
	kind[Policy](KindPolicy, durable, noGroup, asItself),
	kind[Lead](KindLead, durable, noGroup, asItself),
	kind[Renamed](KindRenamed, durable, noGroup, asItself),
}

// Mode is a change of mode.
type Mode struct {
	ModeID string `json:"modeId"`
}

// Model is a change of model.
type Model struct {
	ModelID string `json:"modelId"`
}

// Config is a change of one of the agent's options.
type Config struct {
	ConfigID string    `json:"configId"`
	Value    jsonx.Raw `json:"value"`
}

// Policy is a change of permission policy.
type Policy struct {
	Policy messages.Policy `json:"policy"`
}

// Lead gives the agent the tools of a lead, or takes them away.
type Lead struct {
	Lead bool `json:"lead"`
}

// Renamed is a change of name.
type Renamed struct {
	From string `json:"from"`
	To   string `json:"to"`
}
