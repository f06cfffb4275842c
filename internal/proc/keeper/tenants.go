package keeper

import (
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper/frame"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// askEvery bounds what is kept of an agent that says little, in bytes.
const askEvery = 4 << 10

// tenant is one agent, from its start until the daemon has dropped it.
type tenant struct {
	chat string
	// ward runs it, and is nil once that has ended.
	ward *actor.PID
	// lane is that of the ward, and report its mailer.
	lane   *supervision.Lane
	report func(any)
	// told and said are the numbers of its last command and its last event.
	told, said uint64
	// unlogged are the frames that the daemon may still need, and unasked the bytes since it was last asked about that.
	unlogged []unlogged
	unasked  int
	// followed is set while the daemon is sent its events.
	followed, exited, dropped bool
}

type unlogged struct {
	data []byte
	// last is the number of its last event, and credit what the ward is owed for it.
	last   uint64
	credit int
}

func (k *keeper) obey(f frame.Frame) {
	a := k.agents[f.Agent]
	switch {
	case f.Kind == frame.Start && a == nil:
		k.start(f)
	case f.Kind == frame.Drop && a != nil:
		k.drop(f.Agent)
	case a == nil && (f.Kind == frame.Rejoin || f.Kind == frame.Drop):
		k.send(frame.Frame{Kind: frame.Gone, Agent: f.Agent})
	case a == nil || a.dropped:
	case f.Kind == frame.Rejoin:
		k.forget(a, f.Number)
		a.followed = true
		for _, u := range a.unlogged {
			k.daemon.out.Add(u.data)
		}
		k.daemon.out.Flush()
	case f.Kind == frame.Logged:
		k.forget(a, f.Number)
	case f.Kind == frame.Tell && f.Number > a.told:
		a.told = f.Number
		k.tell(a, &command{named: f.Payload})
	case f.Kind == frame.Stop:
		k.tell(a, &mail.Drain{})
	}
}

func (k *keeper) start(f frame.Frame) {
	order, err := frame.ReadOrder(f.Payload)
	if err != nil {
		k.log.Error().Err(err).Msg("an agent's start could not be read")
		k.send(frame.Frame{Kind: frame.Gone, Agent: f.Agent})
		return
	}
	k.grace = order.Grace
	chat, lane, own, mailer := order.Recipe.Launch.Chat, supervision.NewLane(), k.lane, supervision.Mailer(k.ctx)
	report := func(message any) { lane.Hand(own, mailer, message) }
	w := &ward{id: f.Agent, recipe: &order.Recipe, launcher: k.launcher, tap: k.tap(f.Agent), lane: lane, report: report}
	props := supervision.Props(k.log.With().Str("chat", chat).Logger(), func() actor.Actor { return w }, actor.WithDispatcher(lane))
	pid := k.ctx.Spawn(props)
	k.agents[f.Agent], k.wards[pid.Id] = &tenant{chat: chat, ward: pid, lane: lane, report: supervision.MailerTo(k.ctx, pid), followed: true}, f.Agent
}

func (k *keeper) tell(a *tenant, message any) {
	if a.ward != nil {
		k.lane.Hand(a.lane, a.report, message)
	}
}

// said numbers an agent's events, and keeps them until they are logged.
func (k *keeper) said(msg *said) {
	a := k.agents[msg.agent]
	if a == nil || a.dropped {
		return
	}
	a.said += uint64(msg.count)
	a.exited = a.exited || msg.last
	a.unasked += len(msg.batch)
	asks := msg.credit > 0 || a.unasked >= askEvery
	if asks {
		a.unasked = 0
	}
	data := msg.batch.Seal(msg.agent, a.said, a.told, asks)
	a.unlogged = append(a.unlogged, unlogged{data, a.said, msg.credit})
	if !a.followed {
		return
	}
	k.daemon.out.Add(data)
	if msg.onlyUpdates {
		k.daemon.flushSoon(msg.agent)
	} else {
		k.daemon.out.Flush()
	}
}

// forget lets the agent be read on, as far as its events are logged.
func (k *keeper) forget(a *tenant, logged uint64) {
	done, credit := 0, 0
	for ; done < len(a.unlogged) && a.unlogged[done].last <= logged; done++ {
		credit += a.unlogged[done].credit
	}
	a.unlogged = slices.Delete(a.unlogged, 0, done)
	if credit > 0 {
		k.tell(a, &mail.Credit{Bytes: credit})
	}
}

// drop ends an agent without a word. The daemon hears when nothing of it is left.
func (k *keeper) drop(id uint64) {
	a := k.agents[id]
	a.dropped, a.unlogged = true, nil
	if a.ward != nil {
		k.ctx.Stop(a.ward)
		return
	}
	delete(k.agents, id)
	k.send(frame.Frame{Kind: frame.Gone, Agent: id})
	k.stopIfEmpty()
}

func (k *keeper) wardDown(ward *actor.PID) {
	id := k.wards[ward.Id]
	delete(k.wards, ward.Id)
	a := k.agents[id]
	a.ward = nil
	switch {
	case a.dropped:
		k.drop(id)
	case !a.exited:
		k.said(saying(id, []agent.Event{agent.Exited{Err: rpcerr.Internal("agent_exited", "the agent was ended because its translator failed")}}, 0))
	}
}
