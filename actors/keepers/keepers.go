// Package keepers is the actor that talks to the processes which hold the agents.
//
// It starts a keeper when an agent needs one, passes frames between each harness actor and
// its agent's keeper, and ends an agent when its harness actor ends. No keeper outlives it,
// unless the whole daemon is killed or replaced.
package keepers

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper/frame"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// Props makes the actor. The first one takes over found, which may be nil.
func Props(setup *mail.Setup, found *Found) *actor.Props {
	lane := supervision.NewLane()
	return setup.Props(messages.RoleKeepers, func() actor.Actor {
		return &keepers{setup: setup, lane: lane, found: found, agents: map[uint64]*lodger{}, byChat: map[string][]*lodger{}, byHarness: map[string]*lodger{}}
	}, actor.WithDispatcher(lane))
}

type keepers struct {
	setup *mail.Setup
	lane  *supervision.Lane
	found *Found
	ctx   actor.Context

	// lines are in the order of their keepers' starts. New agents go to current, which may be nil.
	lines   []*line
	current *line

	agents map[uint64]*lodger
	// byChat is in the order of coming, and byHarness by the actor's id.
	byChat    map[string][]*lodger
	byHarness map[string]*lodger

	// preparing waits until every keeper has answered its greetings.
	preparing *actor.PID
}

func (k *keepers) Receive(ctx actor.Context) {
	k.ctx = ctx
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		k.takeOver(k.found.take())
	case *heard:
		k.hear(msg)
	case *written:
		msg.to.out.Done(msg.Flushed)
		msg.to.out.Flush()
	case *buried:
		k.buried(msg.line)
	case *mail.Lodge:
		k.lodge(msg)
	case *mail.ToKeeper:
		k.pass(msg)
	case *mail.Evict:
		if a := k.agents[msg.Agent]; a != nil && a.harness == nil {
			k.drop(a)
		}
	case *supervision.Down:
		if a := k.byHarness[msg.Who.Id]; a != nil {
			k.drop(a)
		}
	case *mail.Prepare:
		k.prepare(msg.From)
	case *mail.Census:
		census := *msg
		census.Status.Keepers = k.describe(census.Names)
		ctx.Send(census.Next, &census)
		ctx.Send(ctx.Parent(), &mail.Taken{By: ctx.Self()})
	case *actor.Stopping:
		k.endAll()
	}
}

func (k *keepers) takeOver(found []*line) {
	for _, l := range found {
		k.serve(l)
		for id, chat := range l.account.Agents {
			k.add(&lodger{id: id, chat: chat, line: l})
		}
		if l.ownBuild {
			k.current = l
		}
	}
	for _, l := range found {
		k.retireIfEmpty(l)
	}
}

// needCurrent starts a keeper, unless one of this build runs.
func (k *keepers) needCurrent() (err error) {
	if k.current == nil {
		if k.current, err = start(k.setup); err == nil {
			k.serve(k.current)
		}
	}
	return err
}

func (k *keepers) serve(l *line) {
	k.lines = append(k.lines, l)
	l.serve(k.lane, supervision.Mailer(k.ctx), k.setup.Home)
	l.greet(greeting(k.setup))
}

func (k *keepers) hear(msg *heard) {
	l := msg.from
	if len(msg.frames) == 0 {
		k.passOver(l)
	}
	for _, f := range msg.frames {
		switch a := k.agents[f.Agent]; {
		case f.Kind == frame.Welcome:
			l.account = jsonx.Lenient[frame.Account](f.Payload)
			l.unanswered--
			k.prepared()
		case f.Kind == frame.Ending:
			k.passOver(l)
		case a == nil:
		case f.Kind == frame.Said && a.harness != nil:
			k.lane.Hand(a.lane, a.report, &mail.FromKeeper{Number: f.Number, Payload: f.Payload, Lane: k.lane})
		case f.Kind == frame.Gone:
			k.remove(a, "its keeper was stopped")
		}
	}
}

// passOver gives a keeper no more agents.
func (k *keepers) passOver(l *line) {
	if l == k.current {
		k.current = nil
	}
}

// retireIfEmpty ends a keeper of another build with its last agent.
func (k *keepers) retireIfEmpty(l *line) {
	if l != k.current && l.agents == 0 && !l.retired {
		l.retired = true
		l.process.Stop()
	}
}

// buried handles the end of a keeper, of which nothing runs any more.
func (k *keepers) buried(l *line) {
	k.lines = slices.DeleteFunc(k.lines, func(other *line) bool { return other == l })
	if !l.retired {
		k.setup.Log.Error().Int("keeper", l.process.PID()).Int("agents", l.agents).Msg("a keeper has died")
	}
	l.retired = true
	for _, a := range slices.Collect(maps.Values(k.agents)) {
		if a.line == l {
			k.remove(a, "its keeper died")
		}
	}
	k.prepared()
}

// prepare sees to it that the next daemon finds a keeper, even if it is slow to start.
func (k *keepers) prepare(root *actor.PID) {
	if len(k.setup.KeeperCommand) > 0 {
		if err := k.needCurrent(); err != nil {
			k.ctx.Send(root, &mail.Prepared{By: k.ctx.Self(), Err: err})
			return
		}
	}
	restarting := greeting(k.setup)
	restarting.Restarting, k.preparing = os.Getpid(), root
	for _, l := range k.lines {
		l.greet(restarting)
	}
	k.prepared()
}

func (k *keepers) prepared() {
	if k.preparing == nil || slices.ContainsFunc(k.lines, func(l *line) bool { return l.unanswered > 0 }) {
		return
	}
	answer := &mail.Prepared{By: k.ctx.Self()}
	for _, l := range k.lines {
		if why := l.account.Unreachable; why != "" && l.agents > 0 {
			answer.Err = fmt.Errorf("the next daemon would not find the agents' keeper: %s", why)
		}
	}
	k.ctx.Send(k.preparing, answer)
	k.preparing = nil
}

func (k *keepers) describe(names map[string]string) []messages.Keeper {
	described := []messages.Keeper{}
	for _, l := range k.lines {
		if l.retired {
			continue
		}
		keeper := messages.Keeper{
			PID: l.process.PID(), Version: l.account.Release, Build: l.account.Build, Current: l == k.current, Agents: l.agents,
			WaitingToMove: []string{}, Fault: l.fault(),
		}
		for _, a := range k.agents {
			if a.line == l && l != k.current && names[a.chat] != "" {
				keeper.WaitingToMove = append(keeper.WaitingToMove, names[a.chat])
			}
		}
		slices.Sort(keeper.WaitingToMove)
		described = append(described, keeper)
	}
	return described
}

// endAll holds up the actor's end until the keepers are gone, so that the home's lock outlasts every agent.
func (k *keepers) endAll() {
	k.lines = append(k.lines, k.found.take()...) // if it failed at its very start
	for _, l := range k.lines {
		l.process.Stop()
	}
	killAt := time.Now().Add(patience)
	for _, l := range k.lines {
		l.bury(k.setup.Home, killAt)
	}
}
