// Package harness is the actor that stands for one agent process.
//
// It passes its chat's commands to the agent and the agent's events to the chat. The process runs in a
// keeper or, where there is none, here. Either way it ends with the actor, unless the whole daemon goes.
package harness

import (
	"math"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/home/environ"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// Spec says which agent to run.
type Spec struct {
	Launch    agent.Launch
	Harness   messages.Harness
	HarnessID string
	// Environment is the chat's own.
	Environment environ.Own
	// ChatName goes into the agent's environment.
	ChatName string
	// Seats is the actor that lets the agent start, unless MaxAgents run.
	Seats     *actor.PID
	MaxAgents int
	// Lane is the chat's. The goroutine that reads the agent takes each batch through it.
	Lane *supervision.Lane

	// Keepers is the actor that reaches them, where the agent has the id Agent and waits for a daemon for Grace.
	Keepers *actor.PID
	Agent   uint64
	Grace   time.Duration
	// Rejoins is set for an agent that runs already, whose events the chat has up to Heard.
	Rejoins bool
	Heard   uint64
}

// Props makes the actor. It reports to its parent, which passes on each [mail.Roster] with new keepers. It ends its process on [mail.Drain].
func Props(setup *mail.Setup, spec Spec) *actor.Props {
	return setup.Props(messages.RoleHarness, func() actor.Actor { return &harness{setup: setup, spec: spec} }, actor.WithDispatcher(spec.Lane))
}

// custody is where the process runs.
type custody interface {
	// receive handles a message, and gives what the chat is to hear, or nil.
	receive(ctx actor.Context, message any) *mail.AgentSaid
	// release ends the process, if the actor's end does not.
	release()
}

type harness struct {
	setup *mail.Setup
	spec  Spec
	// custody is nil while it waits for its seat, or has an order for keepers that it cannot reach.
	custody  custody
	order    []byte
	exited   bool
	tellChat func(any)
}

func (h *harness) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Stopping:
		if h.custody != nil {
			h.custody.release()
		}
	case *actor.Started:
		h.tellChat = supervision.MailerTo(ctx, ctx.Parent())
		seat := &mail.Seat{For: ctx.Self(), Limit: h.spec.MaxAgents}
		if h.spec.Rejoins {
			h.custody, seat.Limit = lodge(ctx, &h.spec, nil), math.MaxInt
		}
		ctx.Send(h.spec.Seats, seat)
	case *mail.Roster:
		h.spec.Keepers = msg.Keepers
		h.placeOrder(ctx)
	default:
		if !h.exited {
			h.report(ctx, h.handle(ctx, msg))
		}
	}
}

func (h *harness) handle(ctx actor.Context, message any) *mail.AgentSaid {
	if h.custody != nil {
		return h.custody.receive(ctx, message)
	}
	switch msg := message.(type) {
	case *mail.Seated:
		if msg.Err != nil {
			return saying(agent.Exited{Err: msg.Err})
		}
		return h.start(ctx)
	case *mail.Drain:
		return saying(agent.Exited{})
	}
	return nil
}

func saying(event agent.Event) *mail.AgentSaid { return &mail.AgentSaid{Events: []agent.Event{event}} }

func (h *harness) report(ctx actor.Context, said *mail.AgentSaid) {
	if said == nil {
		return
	}
	if h.spec.Launch.Lead {
		said.Events = h.checkTools(said.Events)
	}
	if h.exited = agent.EndsInExit(said.Events); h.exited {
		ctx.Send(h.spec.Seats, &mail.Unseat{For: ctx.Self()})
	}
	said.From = ctx.Self()
	h.tellChat(said)
}
