// Package workflowindex is the actor that keeps one list of the workflows of all chats.
//
// Chats send it whole rows. It orders, bounds and groups them, and ends the rows
// of a chat whose actor has ended. It stores the rows that have ended, and a new index
// gets the running ones from the chats again.
package workflowindex

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// quietTime is the least time between two notices of change.
const quietTime = 250 * time.Millisecond

type quietOver struct{}

// Props makes the actor.
func Props(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RoleWorkflows, func() actor.Actor {
		return &index{setup: setup, table: newTable(), hosts: map[string][]messages.Workflow{}, subscribers: map[string]*mail.Call{}}
	})
}

type index struct {
	setup *mail.Setup
	*table
	// hosts holds the rows of the other hosts, and nil for one that is unreachable.
	hosts        map[string][]messages.Workflow
	hostsChanged bool
	subscribers  map[string]*mail.Call
	timers       supervision.Timers
}

func (x *index) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		x.load()
	case *mail.Prepare:
		ctx.Send(msg.From, &mail.Prepared{By: ctx.Self()})
	case *mail.Workflows:
		if len(msg.Rows) == 0 {
			x.rename(msg.ID, msg.Name)
		} else {
			ctx.Watch(msg.From)
		}
		for _, row := range msg.Rows {
			row.ChatName = msg.Name
			x.put(row, msg.From.Id)
		}
	case *mail.Named, *mail.HostState, *mail.HostWorkflows:
		x.mirror(msg)
	case *mail.Purged:
		x.purge(msg.ID)
	case *mail.Disconnected:
		x.disconnect(msg.From.Id, time.Now().UnixMilli())
	case *supervision.Down:
		delete(x.subscribers, msg.Who.Id)
		x.disconnect(msg.Who.Id, time.Now().UnixMilli())
	case *mail.Call:
		x.serve(ctx, msg)
	case *supervision.Timeout:
		x.timers.Due(msg)
	case *actor.Stopping:
		x.timers.Stop()
		return
	default:
		return
	}
	x.save()
	x.announce(ctx)
}

func (x *index) serve(ctx actor.Context, call *mail.Call) {
	switch request := call.Request.(type) {
	case *messages.ListWorkflows:
		if request.Subscribe {
			x.subscribe(ctx, call)
			ctx.Send(call.From, &mail.Subscribed{Workflows: true, On: true})
		}
		ctx.Send(call.From, &mail.Answer{Token: call.Token, Result: x.listFor(call, request.IncludeEnded)})
	case *mail.Resubscribe:
		x.subscribe(ctx, call)
		x.changed = true
	default:
		ctx.Send(call.From, &mail.Answer{Token: call.Token, Err: rpcerr.Unrouted("workflow index", request)})
	}
}

func (x *index) subscribe(ctx actor.Context, call *mail.Call) {
	x.subscribers[call.From.Id] = call
	ctx.Watch(call.From)
}

func (x *index) announce(ctx actor.Context) {
	own := x.changed
	if (!own && !x.hostsChanged) || x.timers.Running(quietOver{}) {
		return
	}
	x.changed, x.hostsChanged = false, false
	if len(x.subscribers) == 0 {
		return
	}
	notice := &mail.Notice{Topic: mail.Topic{Workflows: true}, Line: wire.AppendNote(nil, wire.NoteWorkflows, messages.WorkflowsChanged{})}
	for _, subscriber := range x.subscribers {
		if own || !subscriber.Relayed { // or two hosts would tell each other for ever
			ctx.Send(subscriber.From, notice)
		}
	}
	x.timers.Set(ctx, quietOver{}, quietTime)
}
