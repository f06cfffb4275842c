package supervision

import (
	"errors"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
)

// Identity says what an actor of a [Tree] is for.
type Identity struct {
	Role string
	// Chat is the id of the chat that the actor serves, or "".
	Chat string
}

// Failure is published on the system's EventStream, once for each actor of a [Tree] that panics or is stopped from
// outside. The actors under it end with it, and have no Failure of their own.
type Failure struct {
	Identity
	PID *actor.PID
	// Cause is [ErrStopped], or else tells of the panic.
	Cause error
}

// ErrStopped is the cause of an actor that got a Stop or a Poison which neither it nor its parent had sent.
var ErrStopped = errors.New("stopped from outside")

// Identify tells middleware whose message it is handling. It is the zero value for an actor that is in no [Tree].
func Identify(ctx actor.ReceiverContext) Identity {
	if g, ok := ctx.Actor().(*guard); ok && g.member != nil {
		return g.member.identity
	}
	return Identity{}
}

// Tree makes guarded actors that know their roles, report their failures, and leave no dead letters:
// each watches those that it depends on, so a message to one that has ended is a routine race.
type Tree struct {
	Log        zerolog.Logger
	Middleware []actor.ReceiverMiddleware
	// Root is sent each [*Failure] too. It is nil for the root itself, which its host may stop.
	Root *actor.PID
}

// Props is like the function [Props].
func (t Tree) Props(identity Identity, produce actor.Producer, options ...actor.PropsOption) *actor.Props {
	if len(t.Middleware) > 0 {
		options = append(options, actor.WithReceiverMiddleware(guardMiddleware), actor.WithReceiverMiddleware(t.Middleware...))
	}
	return guarded(func() actor.Actor {
		m := &member{tree: t, identity: identity, inner: produce()}
		return &guard{inner: receiver{m}, log: t.Log, member: m}
	}, options)
}

// guardMiddleware gives a panic in the other middleware, which is outside the guard, the same care.
func guardMiddleware(next actor.ReceiverFunc) actor.ReceiverFunc {
	return func(ctx actor.ReceiverContext, envelope *actor.MessageEnvelope) {
		g := ctx.Actor().(*guard)
		g.member.Context, g.member.reached = ctx.(actor.Context), false
		defer func() {
			reason := recover()
			if reason == nil {
				return
			}
			g.panicked(g.member, envelope.Message, reason)
			if !g.stopping && !endsLife(envelope.Message) {
				panic(reason)
			}
			if !g.member.reached { // it must still let go of what it holds
				ctx.Receive(envelope)
			}
		}()
		next(ctx, envelope)
	}
}
