package notifier

import (
	"cmp"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxAfar is how many of the other hosts' alerts are kept, all together.
const maxAfar = 2000

// audience is the connections that have subscribed to alerts. They also hear those of other hosts, which no target here gets.
// A connection may be told one twice, and passes it on once.
type audience struct {
	subscribers map[string]subscriber
	// afar are the newest of the other hosts' alerts, oldest first.
	afar []messages.Alert
}

type subscriber struct {
	*mail.Call
	since int64
}

func byTime(a, b messages.Alert) int { return cmp.Compare(a.At, b.At) }

func from(since int64, alerts []messages.Alert) []messages.Alert {
	return slices.DeleteFunc(slices.Clone(alerts), func(alert messages.Alert) bool { return alert.At < since })
}

// watch answers a request. history holds this host's alerts.
func (a *audience) watch(ctx actor.Context, call *mail.Call, request *messages.WatchAlerts, history []messages.Alert) {
	past := messages.Alerts{Alerts: []messages.Alert{}, Now: time.Now().UnixMilli()}
	if request.Since != 0 {
		past.Alerts = append(past.Alerts, from(request.Since, history)...)
		if !call.Relayed { // or a host would hear its own again
			past.Alerts = append(past.Alerts, from(request.Since, a.afar)...)
		}
		slices.SortStableFunc(past.Alerts, byTime)
	}
	if a.subscribers == nil {
		a.subscribers = map[string]subscriber{}
	}
	a.subscribers[call.From.Id] = subscriber{call, cmp.Or(request.Since, past.Now)}
	ctx.Watch(call.From)
	ctx.Send(call.From, &mail.Answer{Token: call.Token, Result: past})
}

func (a *audience) forget(conn *actor.PID) { delete(a.subscribers, conn.Id) }

// tell passes on alerts of this host.
func (a *audience) tell(ctx actor.Context, alerts ...messages.Alert) {
	news := &mail.Alerted{Alerts: slices.Clone(alerts)}
	for _, s := range a.subscribers {
		ctx.Send(s.From, news)
	}
}

// relay passes on what is new among another host's alerts.
func (a *audience) relay(ctx actor.Context, heard *mail.HostAlerts) {
	known := make(map[string]bool, len(a.afar))
	for _, alert := range a.afar {
		known[alert.ID] = true
	}
	fresh := slices.DeleteFunc(slices.Clone(heard.Alerts), func(alert messages.Alert) bool { return known[alert.ID] })
	a.afar = append(a.afar, fresh...)
	slices.SortStableFunc(a.afar, byTime)
	a.afar = a.afar[max(len(a.afar)-maxAfar, 0):]
	for _, s := range a.subscribers {
		news := fresh
		if heard.Past {
			news = from(s.since, fresh)
		}
		if len(news) > 0 && !s.Relayed {
			ctx.Send(s.From, &mail.Alerted{Alerts: news})
		}
	}
}
