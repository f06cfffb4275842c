package keepers

import (
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/runner"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper/frame"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// lodger is an agent that a keeper has, or is about to get.
type lodger struct {
	id   uint64
	chat string
	// line is nil while order waits for the end of the chat's earlier agents.
	line  *line
	order []byte
	// harness is nil for a survivor that has none yet, and once the agent is dropped.
	harness *actor.PID
	lane    *supervision.Lane
	report  func(any)
}

func (k *keepers) add(a *lodger) {
	k.agents[a.id], k.byChat[a.chat] = a, append(k.byChat[a.chat], a)
	if a.line != nil {
		a.line.agents++
	}
}

func (k *keepers) lodge(msg *mail.Lodge) {
	a := k.agents[msg.Agent]
	switch {
	case msg.Order != nil:
		a = &lodger{id: msg.Agent, chat: msg.Chat, order: msg.Order}
		k.add(a)
	case a == nil:
		k.ctx.Send(msg.From, lost("its keeper died"))
		return
	default:
		a.line.send(frame.Frame{Kind: frame.Rejoin, Agent: a.id, Number: msg.Heard}.Append(nil))
	}
	a.harness, k.byHarness[msg.From.Id] = msg.From, a
	a.lane, a.report = msg.Lane, msg.Report
	k.ctx.Watch(msg.From)
	k.startNext(a.chat)
}

func lost(why string) *mail.Lost {
	return &mail.Lost{Err: rpcerr.Internal("agent_exited", "the agent was ended because %s", why)}
}

// startNext starts a chat's agent only when nothing is left of those before it.
func (k *keepers) startNext(chat string) {
	if len(k.byChat[chat]) == 0 || k.byChat[chat][0].line != nil {
		return
	}
	a := k.byChat[chat][0]
	if err := k.needCurrent(); err != nil {
		k.ctx.Send(a.harness, &mail.Lost{Err: runner.SpawnFailed("%v", err)})
		k.drop(a)
		return
	}
	a.line = k.current
	a.line.agents++
	a.line.send(a.order)
	a.order = nil
}

func (k *keepers) pass(msg *mail.ToKeeper) {
	switch a := k.agents[msg.Agent]; {
	case a == nil:
	case a.line == nil: // all that an agent is told before it is ready is to stop
		k.ctx.Send(a.harness, &mail.Lost{})
		k.drop(a)
	case msg.Command != nil && !slices.Contains(a.line.account.Commands, agent.NameOf(msg.Command)):
		k.ctx.Send(a.harness, &mail.Lacking{Command: msg.Command, Err: rpcerr.Refused("keeper.outdated",
			"the agent runs in a keeper of version %s, which lacks the command %s. That works once the agent has moved, or has been stopped",
			a.line.account.Release, agent.NameOf(msg.Command))})
	default:
		a.line.send(msg.Frame)
		if msg.Ends {
			a.line.process.Continue()
		}
	}
}

// drop ends an agent that nobody listens to any more.
func (k *keepers) drop(a *lodger) {
	delete(k.byHarness, a.harness.GetId())
	a.harness = nil
	if a.line == nil {
		k.remove(a, "")
	} else {
		a.line.send(frame.Frame{Kind: frame.Drop, Agent: a.id}.Append(nil))
		a.line.process.Continue()
	}
}

// remove forgets an agent of which nothing runs.
func (k *keepers) remove(a *lodger, why string) {
	if a.harness != nil {
		k.ctx.Send(a.harness, lost(why))
		delete(k.byHarness, a.harness.Id)
	}
	delete(k.agents, a.id)
	if k.byChat[a.chat] = slices.DeleteFunc(k.byChat[a.chat], func(other *lodger) bool { return other == a }); len(k.byChat[a.chat]) == 0 {
		delete(k.byChat, a.chat)
	}
	if a.line != nil {
		a.line.agents--
		k.retireIfEmpty(a.line)
	}
	k.startNext(a.chat)
}
