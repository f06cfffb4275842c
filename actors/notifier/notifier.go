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
	tickEvery = time.Second
	// lastCall is how long a restart waits for the messages that are on their way. No other leaves for twice that time.
	lastCall = 1500 * time.Millisecond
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
		return &notifier{setup: setup, file: file{path: filepath.Join(setup.Home, "alerts.jsonl"), log: setup.Log}}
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
	// restart waits for the messages that are on their way.
	restart *mail.Prepare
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
		n.tracker.Forget(msg.ID, time.Now())
	case *mail.HostAlerts:
		n.audience.relay(ctx, msg)
	case *supervision.Down:
		n.audience.forget(msg.Who)
	case *mail.Call:
		n.serve(ctx, msg)
	case *mail.Prepare:
		n.restart = msg
		n.timers.Set(ctx, lastCallOver{}, lastCall)
		n.timers.Set(ctx, lull{}, 2*lastCall)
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
	if n.restart != nil && (!n.carrying() || !n.timers.Running(lastCallOver{})) {
		n.makeWay(ctx)
	}
}

func (n *notifier) serve(ctx actor.Context, call *mail.Call) {
	switch request := call.Request.(type) {
	case *messages.WatchAlerts:
		n.audience.watch(ctx, call, request, n.tracker.History())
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
