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

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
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
	return guarded(func() actor.Actor { return &guard{inner: produce(), log: log} }, options)
}

func guarded(produce actor.Producer, options []actor.PropsOption) *actor.Props {
	return actor.PropsFromProducer(produce, append([]actor.PropsOption{actor.WithDispatcher(dispatcher{})}, options...)...)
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
	// member is set for an actor of a [Tree].
	member *member
}

func (g *guard) Receive(ctx actor.Context) {
	if g.member != nil {
		ctx = g.member.enter(ctx)
	}
	if _, last := ctx.Message().(*actor.Stopped); last {
		defer g.letGo()
	}
	terminated, _ := ctx.Message().(*actor.Terminated)
	switch {
	case endsLife(ctx.Message()):
		g.stopping = true
	case terminated != nil && !g.stopping:
		ctx.Send(ctx.Self(), &Down{Who: terminated.Who, Cause: g.causes[terminated.Who.Id]})
		delete(g.causes, terminated.Who.Id)
		return
	case terminated == nil && g.stopping:
		if refuser, ok := g.inner.(Refuser); ok {
			refuser.Refuse(ctx)
		}
		return
	}
	defer func() {
		if reason := recover(); reason != nil {
			g.panicked(ctx, ctx.Message(), reason)
			if !g.stopping {
				panic(reason)
			}
		}
	}()
	if failed, ok := ctx.Message().(*routine.Panic); ok {
		panic(failed)
	}
	g.inner.Receive(ctx)
}

// letGo frees the state of an actor that has ended. A PID keeps its actor in memory, and that state has the PIDs
// of others that have ended, so one stale PID would keep them all.
func (g *guard) letGo() {
	g.inner = nil
	if g.member != nil {
		g.member.inner, g.member.watches = nil, nil
	}
}

func endsLife(message any) bool {
	switch message.(type) {
	case *actor.Stopping, *actor.Restarting, *actor.Stopped:
		return true
	}
	return false
}

// panicked must be called while the panic's stack is still there.
func (g *guard) panicked(ctx actor.Context, handling, reason any) {
	log := g.log
	if m := g.member; m != nil {
		if m.failed { // whatever follows the first is part of the same failure
			return
		}
		m.failed = true
		log = m.announce(&Failure{Identity: m.identity, PID: ctx.Self(), Cause: causeOf(reason)})
	}
	stack := debug.Stack()
	if failed, ok := reason.(*routine.Panic); ok {
		stack = failed.Stack
	}
	log.Error().Str("pid", ctx.Self().Id).Type("handling", handling).
		Str("panic", fmt.Sprint(reason)).Bytes("stack", stack).Msg("actor panicked")
}

func causeOf(reason any) error {
	if err, ok := reason.(error); ok {
		return fmt.Errorf("panic: %w", err)
	}
	return fmt.Errorf("panic: %v", reason)
}

// HandleFailure makes the guard its own [actor.SupervisorStrategy].
func (g *guard) HandleFailure(_ *actor.ActorSystem, parent actor.Supervisor, child *actor.PID, _ *actor.RestartStatistics, reason, _ any) {
	if g.causes == nil {
		g.causes = map[string]error{}
	}
	g.causes[child.Id] = causeOf(reason)
	parent.StopChildren(child)
}

// Mailer returns a function by which a goroutine at an edge reports to the actor of ctx.
// What it reports after that actor's end is dropped, with no dead letter.
func Mailer(ctx actor.Context) func(message any) { return MailerTo(ctx, ctx.Self()) }

// MailerTo is [Mailer] for another actor. It spares one that is sent to all the time a search for its PID.
func MailerTo(ctx actor.Context, to *actor.PID) func(message any) {
	process, alive := ctx.ActorSystem().ProcessRegistry.Get(to)
	if !alive {
		return func(any) {}
	}
	return func(message any) { process.SendUserMessage(to, message) }
}
