package session

import (
	"cmp"
	"maps"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/actors/harness"
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/home/environ"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// settings reads the config anew, so that a change needs no restart of the daemon. Agents are found on the chat's own PATH.
func (s *session) settings(env environ.Own) (config.Settings, error) {
	source := s.setup.Config
	source.Env = env.Base(s.setup.Env)
	settings, _, err := source.Load()
	return settings, err
}

// rules gives the chat what the config says of a harness.
func (s *session) rules(harnessID string) (messages.Harness, *messages.Error) {
	env, unread := s.folder.LoadEnvironment()
	s.setup.Config.Changed(&s.funding.config)
	settings, err := s.settings(env)
	if err != nil { // the harnesses on the chat's PATH, and else all as it was at the start
		found := settings.Harnesses
		maps.Copy(found, s.setup.Settings.Harnesses)
		settings = s.setup.Settings
		settings.Harnesses = found
		settings.OnLimit = cmp.Or(s.chat.Rules.OnLimit, settings.OnLimit) // or a slip in the file would end every wait
	}
	_, h, refusal := settings.Resolve(harnessID)
	s.maxAgents, s.grace, s.env = settings.MaxAgents, settings.AgentGrace, env
	s.claudeDir = s.claudeDirOf(harnessID, h, env, s.chat.Row.Cwd, s.chat.Model)
	s.chat.Rules = chat.Rules{
		StartTimeout: settings.AgentStartTimeout, CancelTimeout: settings.CancelTimeout,
		IdleTimeout: settings.AgentIdleTimeout, ModelAtStart: config.UsesModel(h), SharesConversation: s.claudeDir != "",
		OnLimit: settings.OnLimit, Loop: chat.LoopRules{Messages: settings.LoopMessages, Window: settings.LoopWindow},
	}
	s.chat.Rules.Budget = chat.BudgetRules{Daily: settings.DailyBudgetUSD > 0 || err != nil, Meters: h.Kind == messages.KindClaude}
	if h.Fallback != "" {
		if id, to, unknown := settings.Resolve(h.Fallback); unknown == nil {
			s.chat.Rules.Fallback = chat.Fallback{Harness: id, Family: to.Family, Settings: record.SettingsFor(messages.ChatOptions{}, to)}
			s.chat.Rules.Budget.FallbackMeters = to.Kind == messages.KindClaude
		}
	}
	if unread != nil {
		refusal = rpcerr.Storage(unread)
	}
	return h, refusal
}

// needRules reads the rules, unless the chat has them as the config is now. It looks at the file once for each message.
func (s *session) needRules() {
	looked := s.sawConfig
	s.sawConfig = true
	if s.chat.Rules.StartTimeout == 0 || !looked && s.setup.Config.Changed(&s.funding.config) {
		_, _ = s.rules(s.chat.Row.Harness) // an unknown harness is reported when the agent is to start
	}
}

func (s *session) driveAgent(step chat.Step) {
	if step.Survey != nil {
		s.survey(*step.Survey)
	}
	if step.StopAgent && s.harnessActor != nil {
		s.ctx.Send(s.harnessActor, &mail.Drain{})
	} else if step.StopAgent && s.deferred != nil {
		s.deferred = nil
		s.commit(s.chat.Hear([]agent.Event{agent.Exited{}}))
	}
	switch {
	case step.StartAgent == nil:
	case s.disowned != nil:
		s.deferred = step.StartAgent
	default:
		s.startAgent(*step.StartAgent)
	}
}

func (s *session) startAgent(launch agent.Launch) {
	h, refusal := s.rules(s.chat.Row.Harness)
	servers, err := s.folder.LoadMCPServers()
	if err = cmp.Or(err, s.restoreConversation(launch)); err != nil {
		refusal = rpcerr.Storage(err)
	}
	if refusal != nil {
		s.commit(s.chat.Hear([]agent.Event{agent.Exited{Err: refusal}}))
		return
	}
	launch.PrivateDir, launch.MCPServers = s.folder.Dir(), servers
	s.spawnHarness(harness.Spec{
		Launch: launch, Harness: h, HarnessID: s.chat.Row.Harness, Environment: s.env, ChatName: s.chat.Row.Name, MaxAgents: s.maxAgents, Grace: s.grace,
	})
}

func (s *session) spawnHarness(spec harness.Spec) {
	spec.Lane, spec.Seats, spec.Keepers, spec.Agent = s.lane, s.ctx.Parent(), s.keepers, s.bookmark.Agent
	s.harnessActor = s.ctx.SpawnPrefix(harness.Props(s.setup, spec), messages.RoleHarness)
}

// tell gives a command to the harness that it was meant for, if that still runs.
func (s *session) tell(to *actor.PID, numbered store.Command) {
	if to == nil || !to.Equal(s.harnessActor) {
		return
	}
	var err error
	var failed agent.Event
	command := numbered.Command.Command
	switch c := command.(type) {
	case agent.Prompt:
		if c.Blocks, err = s.folder.ForAgent(c.Blocks, s.chat.Agent.AgentCapabilities); err != nil {
			failed = agent.TurnEnded{PromptID: c.PromptID, Err: rpcerr.Storage(err)}
		}
		command = c
	case agent.Steer:
		if c.Blocks, err = s.folder.ForAgent(c.Blocks, s.chat.Agent.AgentCapabilities); err != nil {
			failed = agent.SteerFate{PromptID: c.PromptID, Fate: agent.Dropped}
		}
		command = c
	}
	if failed != nil {
		s.ctx.Send(s.ctx.Self(), &mail.AgentSaid{From: to, Events: []agent.Event{failed}})
		return
	}
	s.ctx.Send(to, &mail.Tell{Command: command, Number: numbered.Number})
}

func (s *session) agentSaid(said *mail.AgentSaid) {
	if !said.From.Equal(s.harnessActor) {
		return
	}
	s.bookmark.hear(said)
	if agent.EndsInExit(said.Events) {
		s.harnessActor = nil
		defer s.ctx.Stop(said.From) // its keeper forgets the exit only now that it is logged
	}
	s.commitHeard(s.chat.Hear(said.Events), said.Credit)
}

// harnessActorDown handles the end of a harness that did not report its process's exit.
func (s *session) harnessActorDown(pid *actor.PID) {
	if pid.Equal(s.harnessActor) {
		s.harnessActor = nil
		s.commit(s.chat.Hear([]agent.Event{agent.Exited{Err: rpcerr.Internal("agent_exited", "the agent was ended because its harness failed")}}))
		return
	}
	launch := s.deferred
	s.disowned, s.deferred = nil, nil
	if launch != nil {
		s.startAgent(*launch)
	}
}

// disownChildren ends the agent without a word in the log.
func (s *session) disownChildren() {
	s.dropBookmarks()
	s.stopReader()
	s.ctx.Send(s.workflows, &mail.Disconnected{From: s.ctx.Self()})
	if s.steerQueue != nil {
		s.ctx.Stop(s.steerQueue)
		s.steerQueue = nil
	}
	s.deferred = nil
	if s.harnessActor != nil {
		s.ctx.Stop(s.harnessActor)
		s.harnessActor, s.disowned = nil, s.harnessActor
	}
}
