package main

import (
	"reflect"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
	"github.com/acpmux-actors/acpmux-actors/test/simulation/machine"
)

// injected is the reason of a panic that a fault has caused.
const injected = "a simulated fault"

// life is that of one daemon's process.
type life struct {
	process *machine.Process
	system  *actor.ActorSystem
	// actors are those that have started and are not stopping.
	actors []*victim
	// struck holds when each role was.
	struck map[string][]time.Time
}

type victim struct {
	supervision.Identity
	pid *actor.PID
	// fuse, unless empty, is the fault by which it panics at its next message: after it if late is set.
	fuse string
	late bool
}

func newLife(p *machine.Process, system *actor.ActorSystem) *life {
	return &life{process: p, system: system, struck: map[string][]time.Time{}}
}

// middleware makes each message a step, at which an actor can be late or fail.
func (w *world) middleware(l *life) actor.ReceiverMiddleware {
	return func(next actor.ReceiverFunc) actor.ReceiverFunc {
		return func(ctx actor.ReceiverContext, envelope *actor.MessageEnvelope) {
			machine.Step(ctx.Self().Id, reflect.TypeOf(envelope.Message).String())
			self := l.follow(ctx, envelope.Message)
			if self == nil {
				next(ctx, envelope)
				return
			}
			if late := w.Delay(lateActor, self.Role); late > 0 {
				machine.Sleep(late)
			}
			if self.fuse == "" || self.late {
				next(ctx, envelope)
			}
			if self.fuse != "" {
				w.struck(self.fuse, "%s %s panics at %T", self.Role, self.Chat, envelope.Message)
				panic(injected)
			}
		}
	}
}

// follow gives the actor of a message, unless it cannot fail at that.
func (l *life) follow(ctx actor.ReceiverContext, message any) *victim {
	at := slices.IndexFunc(l.actors, func(v *victim) bool { return v.pid.Id == ctx.Self().Id })
	switch message.(type) {
	case *actor.Started:
		l.actors = append(l.actors, &victim{Identity: supervision.Identify(ctx), pid: ctx.Self()})
		return nil
	case *actor.Terminated: // the guard turns it into a message of its own
		return nil
	case *actor.Stopping, *actor.Restarting:
		if at >= 0 {
			l.actors = slices.Delete(l.actors, at, at+1)
		}
		return nil
	}
	if at < 0 {
		return nil
	}
	return l.actors[at]
}

// endActor is the fault that ends an actor of one of these roles, by a panic or a Stop.
func endActor(roles ...string) func(*world, string) {
	return func(w *world, fault string) {
		l := w.host.life
		victims := slices.DeleteFunc(slices.Clone(l.actors), func(v *victim) bool { return v.fuse != "" || !slices.Contains(roles, v.Role) })
		if len(victims) == 0 || !slices.Contains(running(daemonProgram), l.process) {
			return
		}
		v := oneOf(victims...)
		if w.storm.gentle && l.nearBudget(v.Role) {
			return
		}
		l.struck[v.Role] = append(l.struck[v.Role], time.Now())
		if oneOf(true, true, false) {
			v.fuse, v.late = fault, oneOf(true, false)
			return
		}
		w.struck(fault, "%s %s is stopped", v.Role, v.Chat)
		l.actors = slices.DeleteFunc(l.actors, func(other *victim) bool { return other == v })
		l.process.Go(func() { l.system.Root.Stop(v.pid) })
	}
}

// nearBudget reports whether more failures of a role might end the daemon, and with it the agents.
func (l *life) nearBudget(role string) bool {
	policy, past := mail.Restarts(), l.struck[role]
	most := policy.Budget / 2
	return role != messages.RoleConn && len(past) >= most && time.Since(past[len(past)-most]) < policy.Window
}

func (l *life) defuse() {
	for _, v := range l.actors {
		v.fuse = ""
	}
}
