// Package notifier is the actor that tells a person who is away what needs them.
//
// Chats send it their scenes, and package alert decides. The actor keeps the journal, tells the
// subscribers, and carries messages to the config's targets on goroutines.
package notifier

import (
	"path/filepath"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/alert"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

const (
	// tickEvery is how often the config and the clock are read while a chat works or a message is owed.
	tickEvery = 500 * time.Millisecond
	// lullTime is how long no message leaves once a restart or a shutdown is near. It outlasts the wait for those on their way.
	lullTime = slow + 2*time.Second
)

// The keys of the timers.
type (
	tick         struct{}
	lastCallOver struct{}
	lull         struct{}
)

// Props makes the actor.
func Props(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RoleNotifier, func() actor.Actor {
		return &notifier{setup: setup, file: file{path: filepath.Join(setup.Home, "alerts.ndjson"), log: setup.Log}}
	})
}

type notifier struct {
	setup    *mail.Setup
	tracker  *alert.Tracker
	file     file
	audience audience
	timers   supervision.Timers

	targets []*target
	trials  int
	// courier is hired with the first message.
	courier *courier
	// A restart and a drain wait for the messages that are on their way.
	restart  *mail.Prepare
	draining bool
}

func (n *notifier) Receive(ctx actor.Context) {
	var raised []messages.Alert
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		n.tracker = alert.New(n.file.read(), time.Now())
		if n.configure() != nil {
			n.adopt(&n.setup.Settings)
		}
	case *mail.Scene:
		raised = n.tracker.See(&msg.Scene, time.Now())
	case *mail.Purged:
		if n.tracker.Forget(msg.ID, time.Now()) {
			n.file.close()
		}
	case *mail.Asleep:
		for i := range msg.Rows {
			raised = append(raised, n.tracker.Recall(&msg.Rows[i], time.Now())...)
		}
	case *mail.HostAlerts:
		n.audience.relay(ctx, msg)
	case *supervision.Down:
		n.audience.forget(msg.Who)
	case *mail.Call:
		n.serve(ctx, msg)
	case *mail.Prepare:
		n.restart = msg
		n.lastCall(ctx)
	case *mail.Drain:
		n.draining = true
		n.lastCall(ctx)
	case *carried:
		n.carried(msg)
		n.dispatch(ctx)
	case *tried:
		n.tried(ctx, msg)
	case *supervision.Timeout:
		if n.timers.Due(msg) && msg.Key == (tick{}) {
			_ = n.configure()
			raised = n.tracker.Tick(time.Now())
			n.dispatch(ctx)
		}
	case *actor.Stopping:
		if n.courier != nil {
			n.courier.dismiss()
		}
		n.timers.Stop()
		n.file.close()
		return
	default:
		return
	}
	if !n.timers.Running(tick{}) && n.tracker.Busy() {
		_ = n.configure()
		n.timers.Set(ctx, tick{}, tickEvery)
	}
	n.file.save(n.tracker)
	if len(raised) > 0 {
		n.audience.tell(ctx, raised...)
	}
	switch {
	case n.timers.Running(lastCallOver{}) && n.grace() > 0:
	case n.draining:
		ctx.Stop(ctx.Self())
	case n.restart != nil:
		n.makeWay(ctx)
	}
}

// lastCall keeps the messages that are still owed for the next daemon.
func (n *notifier) lastCall(ctx actor.Context) {
	n.timers.Set(ctx, lastCallOver{}, n.grace())
	n.timers.Set(ctx, lull{}, lullTime)
}

func (n *notifier) serve(ctx actor.Context, call *mail.Call) {
	switch request := call.Request.(type) {
	case *messages.WatchAlerts:
		n.audience.watch(ctx, call, request, n.tracker.History())
	case *mail.GetAftermath:
		ctx.Send(call.From, &mail.Answer{Token: call.Token, Result: n.tracker.Aftermath()})
	case *messages.GetNotify:
		_ = n.configure()
		ctx.Send(call.From, &mail.Answer{Token: call.Token, Result: n.health()})
	case *messages.TestNotify:
		if refusal := n.try(ctx, call); refusal != nil {
			ctx.Send(call.From, &mail.Answer{Token: call.Token, Err: refusal})
		}
	default:
		ctx.Send(call.From, &mail.Answer{Token: call.Token, Err: rpcerr.Unrouted("notifier", request)})
	}
}
