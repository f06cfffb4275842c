package conn

import (
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxUnsentAlerts bounds the alerts that wait for a client to read.
const maxUnsentAlerts = 4096

// alerts is the client's subscription to them.
type alerts struct {
	place  wire.AlertPlace
	unsent []messages.Alert
	// dropped counts the oldest, for which there was no room.
	dropped int
}

// alertsAnswered takes in the notifier's answer to the client's request or, without one, to [conn.watchAlertsAgain].
func (c *conn) alertsAnswered(r *request, past messages.Alerts) {
	if r == nil {
		c.alerted(past.Alerts)
	} else {
		c.alerts.place.Subscribed(*r.Request.(*messages.WatchAlerts), past)
	}
}

func (c *conn) watchAlertsAgain() {
	if request, ok := c.alerts.place.Resume(); ok {
		c.ctx.Send(c.roster.Notifier, &mail.Call{From: c.ctx.Self(), Request: &request, Relayed: c.from != nil})
	}
}

func (c *conn) alerted(news []messages.Alert) {
	own := &c.alerts
	own.unsent = append(own.unsent, own.place.Pass(news...)...)
	if over := len(own.unsent) - maxUnsentAlerts; over > 0 {
		own.unsent, own.dropped = own.unsent[over:], own.dropped+over
	}
}

func (c *conn) writeAlerts() {
	own := &c.alerts
	if len(own.unsent) == 0 || len(c.unwritten) > 0 || c.out.Backlog() >= maxBacklog {
		return
	}
	if own.dropped > 0 {
		c.note(wire.NoteLagged, messages.Lagged{Dropped: own.dropped, Reason: messages.LaggedAlerts})
	}
	for _, alert := range own.unsent {
		c.note(wire.NoteAlert, alert)
	}
	own.unsent, own.dropped = nil, 0
	c.out.Flush()
}
