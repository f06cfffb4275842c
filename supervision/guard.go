// Package supervision holds the rules that make protoactor-go safe to build on.
//
// An actor made by [Props] never restarts a child in place. A failed child is
// stopped, and the parent hears one [Down] after the child's last message. The
// parent may then spawn another under a new PID, as its [Policy] allows.
package supervision

import (
	"fmt"
	"runtime/debug"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
)

// Down says that a child or a watched actor has ended. It comes after
// everything that actor sent, which [actor.Terminated] does not.
type Down struct {
	Who *actor.PID
	// Cause is set for a child that panicked.
	Cause error
}

// IgnoreDeadLetterLogging keeps a routine race out of the log.
func (*Down) IgnoreDeadLetterLogging() {}

// Props makes guarded actors. Their panics are logged with a stack and without
// the message, which may hold a prompt. Once stopping or restarting, they get
// only lifecycle messages and [actor.Terminated], and a panic in those is survived.
// An actor that is a [Refuser] is told of the other messages.
func Props(log zerolog.Logger, produce actor.Producer, options ...actor.PropsOption) *actor.Props {
	options = append([]actor.PropsOption{actor.WithDispatcher(dispatcher{})}, options...)
	return actor.PropsFromProducer(func() actor.Actor { return &guard{inner: produce(), log: log} }, options...)
}

// Refuser is an actor that answers what it can no longer serve, for senders that do not watch it.
type Refuser interface {
	Refuse(ctx actor.Context)
}

type guard struct {
	inner    actor.Actor
	log      zerolog.Logger
	stopping bool
	causes   map[string]error
}

func (g *guard) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Stopping, *actor.Restarting, *actor.Stopped:
		g.stopping = true
	case *actor.Terminated:
		if !g.stopping {
			ctx.Send(ctx.Self(), &Down{Who: msg.Who, Cause: g.causes[msg.Who.Id]})
			delete(g.causes, msg.Who.Id)
			return
		}
	default:
		if g.stopping {
			if refuser, ok := g.inner.(Refuser); ok {
				refuser.Refuse(ctx)
			}
			return
		}
	}
	defer func() {
		if reason := recover(); reason != nil {
			g.log.Error().Str("pid", ctx.Self().Id).Type("handling", ctx.Message()).
				Str("panic", fmt.Sprint(reason)).Bytes("stack", debug.Stack()).Msg("actor panicked")
			if !g.stopping {
				panic(reason)
			}
		}
	}()
	g.inner.Receive(ctx)
}

// HandleFailure makes the guard its own [actor.SupervisorStrategy].
func (g *guard) HandleFailure(_ *actor.ActorSystem, parent actor.Supervisor, child *actor.PID, _ *actor.RestartStatistics, reason, _ any) {
	if g.causes == nil {
		g.causes = map[string]error{}
	}
	g.causes[child.Id] = fmt.Errorf("panic: %v", reason)
	parent.StopChildren(child)
}

// Mailer returns a function by which a goroutine at an edge reports to the actor of ctx.
func Mailer(ctx actor.Context) func(message any) {
	root, self := ctx.ActorSystem().Root, ctx.Self()
	return func(message any) { root.Send(self, message) }
}
