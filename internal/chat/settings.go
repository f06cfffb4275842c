package chat

import (
	"bytes"
	"maps"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// settingTimeout bounds the wait for the agent's answer to a change of mode, model or option.
const settingTimeout = time.Minute

// setting is a change that the agent has yet to confirm. It starts an agent if none runs, since only that can check it.
type setting struct {
	Key     string      `json:"key"`
	Command agent.Named `json:"command"`
	Sent    bool        `json:"sent"`
	ticket  Ticket
}

func (c *Chat) change(from Ticket, key string, command agent.Command) {
	c.Unconfirmed = append(c.Unconfirmed, setting{Key: key, Command: agent.Named{Command: command}, ticket: from})
}

func (c *Chat) setPolicy(from Ticket, caller Caller, policy messages.Policy) {
	if !caller.mayGivePolicy(policy) {
		c.refuse(from, personRequired("give a chat a looser policy than the caller's own"))
		return
	}
	c.noteOwnRights(caller)
	c.log(record.KindPolicy, record.Policy{Policy: policy})
	c.reply(from, c.Summary())
}

func (c *Chat) setMode(from Ticket, caller Caller, mode string) {
	if !caller.mayGiveMode(mode) {
		c.refuse(from, personRequired("give a chat a looser mode than the caller's own"))
		return
	}
	c.noteOwnRights(caller)
	key := c.newID()
	c.change(from, key, agent.SetMode{Key: key, ModeID: mode})
}

func (c *Chat) setModel(from Ticket, model string) {
	if !c.Rules.ModelAtStart {
		key := c.newID()
		c.change(from, key, agent.SetModel{Key: key, ModelID: model})
		return
	}
	c.log(record.KindModel, record.Model{ModelID: model})
	if c.Process.Phase != absent {
		c.stopAgent(stopRestart)
	}
	c.reply(from, messages.Empty{})
}

func (c *Chat) setConfig(from Ticket, caller Caller, r *messages.SetConfigOption) {
	if r.ConfigID == "mode" && !caller.mayGiveMode(stringOf(r.Value)) {
		c.refuse(from, personRequired("give a chat a looser mode than the caller's own"))
		return
	}
	if r.ConfigID != "mode" && !record.Harmless(r.ConfigID) && !caller.RunsCommands() {
		c.refuse(from, personRequired("set an option that may loosen the agent"))
		return
	}
	if r.ConfigID == "mode" {
		c.noteOwnRights(caller)
	}
	key := c.newID()
	c.change(from, key, agent.SetConfig{Key: key, ConfigID: r.ConfigID, Value: r.Value})
}

func stringOf(value jsonx.Raw) (s string) {
	_ = jsonx.Unmarshal(value, &s) // any other value is no mode or model
	return s
}

func (c *Chat) sendSettings() {
	for i := range c.Unconfirmed {
		if s := &c.Unconfirmed[i]; !s.Sent {
			s.Sent = true
			c.tell(s.Command.Command)
			c.setAlarm(alarmSetting, s.Key, settingTimeout)
		}
	}
}

func (c *Chat) takeSetting(key string) (setting, bool) {
	i := slices.IndexFunc(c.Unconfirmed, func(s setting) bool { return s.Key == key })
	if i < 0 {
		return setting{}, false
	}
	s := c.Unconfirmed[i]
	c.Unconfirmed = slices.Delete(c.Unconfirmed, i, i+1)
	c.setAlarm(alarmSetting, key, 0)
	return s, true
}

func (c *Chat) answered(answer agent.Answered) {
	s, ok := c.takeSetting(answer.Key)
	if !ok {
		return
	}
	if answer.Err != nil {
		c.refuse(s.ticket, answer.Err)
		return
	}
	switch command := s.Command.Command.(type) {
	case agent.SetMode:
		c.confirmMode(command.ModeID)
	case agent.SetModel:
		c.log(record.KindModel, record.Model{ModelID: command.ModelID})
	case agent.SetConfig:
		switch command.ConfigID { // mode and model are kept in one place, however they are set
		case "mode":
			c.confirmMode(stringOf(command.Value))
		case "model":
			c.log(record.KindModel, record.Model{ModelID: stringOf(command.Value)})
		default:
			c.log(record.KindConfig, record.Config{ConfigID: command.ConfigID, Value: command.Value})
		}
	}
	if len(answer.Result) == 0 || string(answer.Result) == "null" {
		c.reply(s.ticket, messages.Empty{})
		return
	}
	c.reply(s.ticket, answer.Result)
}

// confirmMode logs a mode that the agent took. An alias is left to the agent's own report.
func (c *Chat) confirmMode(mode string) {
	if c.Agent.Modes == nil || slices.ContainsFunc(c.Agent.Modes.AvailableModes, func(m messages.Mode) bool { return m.ID == mode }) {
		c.logMode(mode)
	}
}

func (c *Chat) logMode(mode string) {
	if mode != c.Row.CurrentModeID {
		c.leashing.triedMode = ""
		c.log(record.KindMode, record.Mode{ModeID: mode})
	}
}

// keepOption logs a value that the agent has taken by itself, as for a command in a prompt, so that its next process has it too.
func (c *Chat) keepOption(id string, value jsonx.Raw) {
	switch {
	case id == "model" && stringOf(value) != c.Model:
		c.log(record.KindModel, record.Model{ModelID: stringOf(value)})
	case id != "model" && !bytes.Equal(value, c.Config[id]):
		c.log(record.KindConfig, record.Config{ConfigID: id, Value: value})
	}
}

// keepChangedOptions keeps what a turn has changed. Outside one, an agent only tells of its start or of our own requests.
func (c *Chat) keepChangedOptions(before jsonx.Raw) {
	if !c.Turn.WithAgent || len(c.Unconfirmed) > 0 {
		return
	}
	type option struct {
		ID    string `json:"id"`
		Value any    `json:"currentValue"`
	}
	earlier := jsonx.Lenient[[]option](before)
	for _, now := range jsonx.Lenient[[]option](c.Agent.ConfigOptions) {
		value, _ := now.Value.(string)
		changed := slices.ContainsFunc(earlier, func(o option) bool { return o.ID == now.ID && o.Value != any(value) })
		if changed && value != "" && len(value) <= maxKind && record.Harmless(now.ID) {
			c.keepOption(now.ID, jsonx.Must(value))
		}
	}
}

func (c *Chat) settingTimedOut(key string) {
	if s, ok := c.takeSetting(key); ok {
		c.refuse(s.ticket, rpcerr.Retryable(rpcerr.Refused("deadline_exceeded", "the agent did not answer within %s", settingTimeout)))
	}
}

// failSettings refuses the pending changes, or with onlySent those that the process had been given.
func (c *Chat) failSettings(err *messages.Error, onlySent bool) {
	for _, s := range slices.Clone(c.Unconfirmed) {
		if s.Sent || !onlySent {
			c.takeSetting(s.Key)
			c.refuse(s.ticket, err)
		}
	}
}

// choose puts settings in force. The mode is kept in the row alone, since the agent changes it too.
func (s *State) choose(settings record.Settings) {
	s.Row.Model, s.Row.CurrentModeID, s.Row.Lead = settings.Model, settings.Mode, settings.Lead
	settings.Mode = ""
	s.Settings = settings
}

// chosen is what the next agent of this chat, or of its copy, starts with.
func (s *State) chosen() record.Settings {
	settings := s.Settings
	settings.Mode = s.Row.CurrentModeID
	return settings
}

func (s *State) applySetting(payload any) {
	switch p := payload.(type) {
	case record.Renamed:
		s.Row.Name = p.To
	case record.Policy:
		s.Row.Policy = p.Policy
	case record.Lead:
		s.Lead, s.Row.Lead = p.Lead, p.Lead
	case record.Mode:
		s.Row.CurrentModeID = p.ModeID
	case record.Model:
		s.Model, s.Row.Model = p.ModelID, p.ModelID
	case record.Config:
		config := map[string]jsonx.Raw{}
		maps.Copy(config, s.Config)
		config[p.ConfigID] = p.Value
		s.Config = config
	}
}
