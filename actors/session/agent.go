package session

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/actors/harness"
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/store/eventlog"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// rules reads the config anew, so that a change needs no restart of the daemon.
func (s *session) rules(harnessID string) (messages.Harness, *messages.Error) {
	settings, _, err := s.setup.Config.Load()
	if err != nil {
		settings = s.setup.Settings
	}
	_, h, refusal := settings.Resolve(harnessID)
	s.maxAgents = settings.MaxAgents
	s.chat.Rules = chat.Rules{
		StartTimeout: settings.AgentStartTimeout, CancelTimeout: settings.CancelTimeout,
		IdleTimeout: settings.AgentIdleTimeout, ModelAtStart: config.UsesModel(h),
	}
	if h.Fallback != "" {
		if id, to, unknown := settings.Resolve(h.Fallback); unknown == nil {
			s.chat.Rules.Fallback = chat.Fallback{Harness: id, Family: to.Family, Settings: record.SettingsFor(messages.ChatOptions{}, to)}
		}
	}
	return h, refusal
}

func (s *session) driveAgent(step chat.Step) {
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
	if err != nil {
		refusal = rpcerr.Storage(err)
	}
	if refusal != nil {
		s.commit(s.chat.Hear([]agent.Event{agent.Exited{Err: refusal}}))
		return
	}
	launch.PrivateDir, launch.MCPServers = s.folder.Dir(), servers
	spec := harness.Spec{Lane: s.lane, Launch: launch, Harness: h, HarnessID: s.chat.Row.Harness, ChatName: s.chat.Row.Name, Seats: s.ctx.Parent(), MaxAgents: s.maxAgents}
	s.harnessActor = s.ctx.SpawnPrefix(harness.Props(s.setup, spec), messages.RoleHarness)
}

// tell gives a command to the harness that it was meant for, if that still runs.
func (s *session) tell(to *actor.PID, command agent.Command) {
	if to == nil || !to.Equal(s.harnessActor) {
		return
	}
	var err error
	var failed agent.Event
	switch c := command.(type) {
	case agent.Prompt:
		if c.Blocks, err = s.folder.Unstow(c.Blocks); err != nil {
			failed = agent.TurnEnded{PromptID: c.PromptID, Err: rpcerr.Storage(err)}
		} else if c.Recap {
			c.Blocks = append(s.recap(c.PromptID), c.Blocks...)
		}
		command = c
	case agent.Steer:
		if c.Blocks, err = s.folder.Unstow(c.Blocks); err != nil {
			failed = agent.SteerFate{PromptID: c.PromptID, Fate: agent.Dropped}
		}
		command = c
	}
	if failed != nil {
		s.ctx.Send(s.ctx.Self(), &mail.AgentSaid{From: to, Events: []agent.Event{failed}})
		return
	}
	s.ctx.Send(to, &mail.Tell{Command: command})
}

func (s *session) agentSaid(said *mail.AgentSaid) {
	if !said.From.Equal(s.harnessActor) {
		return
	}
	if n := len(said.Events); n > 0 {
		if _, last := said.Events[n-1].(agent.Exited); last {
			s.harnessActor = nil
		}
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

// recap retells the turns before a prompt, for an agent that does not have them.
func (s *session) recap(promptID string) []messages.Block {
	const recent = 256 << 10
	records, _, err := eventlog.ReadPage(s.folder.LogPath(), record.Query{
		Newest: true, MaxBytes: recent, Kinds: record.Kinds{record.KindUserMessage, record.KindMessageChunk, record.KindSteerRead},
	})
	if err != nil { // the loss of context has been announced
		return nil
	}
	return chat.Recap(records, promptID)
}
