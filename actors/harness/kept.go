package harness

import (
	"fmt"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper/frame"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// kept is the custody of an agent in a keeper.
type kept struct {
	// keepers reaches them. theirs is their lane once they have been heard, so that a receipt joins the convoy of its events.
	keepers      func(any)
	ours, theirs *supervision.Lane
	agent        uint64
	// heard is the number of the last event that the chat has been given.
	heard uint64
}

// lodge starts the agent by an order, or with none rejoins it.
func lodge(ctx actor.Context, spec *Spec, order []byte) *kept {
	ctx.Watch(spec.Keepers)
	ctx.Send(spec.Keepers, &mail.Lodge{
		From: ctx.Self(), Agent: spec.Agent, Heard: spec.Heard, Chat: spec.Launch.Chat, Order: order, Lane: spec.Lane, Report: supervision.Mailer(ctx),
	})
	return &kept{keepers: supervision.MailerTo(ctx, spec.Keepers), ours: spec.Lane, agent: spec.Agent, heard: spec.Heard}
}

func (k *kept) receive(_ actor.Context, message any) *mail.AgentSaid {
	send := func(f frame.Frame, command agent.Command) {
		f.Agent = k.agent
		k.ours.Hand(k.theirs, k.keepers, &mail.ToKeeper{Agent: k.agent, Frame: f.Append(nil), Command: command, Ends: f.Kind == frame.Stop})
	}
	switch msg := message.(type) {
	case *mail.FromKeeper:
		k.theirs = msg.Lane
		return k.hear(msg)
	case *mail.Tell:
		send(frame.Frame{Kind: frame.Tell, Number: msg.Number, Payload: jsonx.MustLarge(agent.Named{Command: msg.Command})}, msg.Command)
	case *mail.Credit:
		send(frame.Frame{Kind: frame.Logged, Number: msg.Heard}, nil)
	case *mail.Drain:
		send(frame.Frame{Kind: frame.Stop}, nil)
	case *mail.Lacking:
		if event := agent.Lacking(msg.Command, msg.Err); event != nil {
			return saying(event)
		}
	case *mail.Lost:
		return saying(agent.Exited{Err: msg.Err})
	case *supervision.Down:
		return saying(agent.Exited{Err: rpcerr.Internal("agent_exited", "the agent was ended because the link to its keeper failed")})
	}
	return nil
}

func (k *kept) hear(msg *mail.FromKeeper) *mail.AgentSaid {
	payload, err := frame.ReadEvents(msg.Payload)
	if err != nil {
		panic(err)
	}
	before := msg.Number - uint64(len(payload.Events))
	if k.heard < before || k.heard > msg.Number {
		panic(fmt.Sprintf("the keeper sent the events after %d up to %d, and the chat has %d", before, msg.Number, k.heard))
	}
	news := payload.Events[k.heard-before:] // the last daemon may have logged the first of them
	k.heard = msg.Number
	said := &mail.AgentSaid{Events: news, Heard: msg.Number, Told: payload.Told}
	if payload.WantsLogged {
		said.Credit = &mail.Credit{Heard: msg.Number}
	}
	return said
}

// release has nothing to do: the keepers watch this actor.
func (*kept) release() {}
