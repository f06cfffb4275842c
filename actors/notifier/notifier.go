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

// tickEvery is how often the config and the clock are read while a chat works or a message is owed.
const tickEvery = time.Second

type tick struct{}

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
}

func (n *notifier) Receive(ctx actor.Context) {
	var raised []messages.Alert
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		n.tracker = alert.New(n.file.read(), time.Now())
		n.configure()
	case *mail.Published:
		raised = n.tracker.See(&alert.Scene{Row: msg.Summary, Records: msg.Records, Looking: msg.Looking}, time.Now())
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
		ctx.Send(msg.From, &mail.Prepared{By: ctx.Self()})
	case *supervision.Timeout:
		if n.timers.Due(msg) {
			n.configure()
			raised = n.tracker.Tick(time.Now())
		}
	case *actor.Stopping:
		n.timers.Stop()
		n.file.close()
		return
	default:
		return
	}
	n.file.save(n.tracker)
	if len(raised) > 0 {
		n.audience.tell(ctx, raised...)
	}
	if !n.timers.Running(tick{}) && n.tracker.Busy() {
		n.timers.Set(ctx, tick{}, tickEvery)
	}
}

func (n *notifier) configure() {
	if settings, _, err := n.setup.Config.Load(); err == nil {
		n.tracker.StallTimeout = settings.StallTimeout
	}
	n.tracker.Aim(nil)
}

func (n *notifier) serve(ctx actor.Context, call *mail.Call) {
	switch request := call.Request.(type) {
	case *messages.WatchAlerts:
		n.audience.watch(ctx, call, request, n.tracker.History())
	default:
		ctx.Send(call.From, &mail.Answer{Token: call.Token, Err: rpcerr.Unrouted("notifier", request)})
	}
}
