package router

import (
	"cmp"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/alert"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/away"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// usualAbsence is how far back a summary looks unless it is told.
const usualAbsence = 24 * time.Hour

// absence is a request for a summary, while the ledger is asked what that time has cost, and the notifier what rows do not tell.
type absence struct {
	call      *mail.Call
	since     int64
	usage     *messages.UsageReport
	aftermath *alert.Aftermath
}

func (r *router) beginAway(call *mail.Call, request *messages.GetAway) {
	asked := &absence{call: call, since: cmp.Or(request.Since, time.Now().Add(-usualAbsence).UnixMilli())}
	r.askAbout(r.absences.Add(asked), asked)
}

func (r *router) askAbout(token uint64, asked *absence) {
	r.ctx.Send(r.roster.Ledger, &mail.Call{From: r.ctx.Self(), Token: token, Request: &messages.GetUsage{Since: asked.since, By: messages.ByChat}})
	r.ctx.Send(r.roster.Notifier, &mail.Call{From: r.ctx.Self(), Token: token, Request: &mail.GetAftermath{}})
}

// endAway sums up this host's chats, once both have answered. If the ledger has failed, their cost is unknown.
func (r *router) endAway(answer *mail.Answer) {
	asked, open := r.absences.Get(answer.Token)
	if !open {
		return
	}
	if aftermath, ok := answer.Result.(alert.Aftermath); ok {
		asked.aftermath = &aftermath
	} else {
		usage, _ := answer.Result.(messages.UsageReport)
		asked.usage = &usage
	}
	if asked.usage == nil || asked.aftermath == nil {
		return
	}
	r.absences.Take(answer.Token)
	settings, _, err := r.setup.Config.Load()
	if err != nil {
		settings = r.setup.Settings
	}
	host := away.Host{Pending: r.pending, Usage: *asked.usage, Aftermath: *asked.aftermath, Now: time.Now(), StallTimeout: settings.StallTimeout}
	for _, row := range r.byAge {
		if local(row) && !row.Archived {
			host.Rows = append(host.Rows, row)
		}
	}
	r.answer(asked.call, host.Sum(asked.since), nil)
}

// remindNotifier makes up for the scenes that went to an earlier one. The chats that are awake do so themselves.
func (r *router) remindNotifier() {
	asleep, since := &mail.Asleep{}, time.Now().Add(-alert.Stale).UnixMilli()
	for _, row := range r.byAge {
		if local(row) && !needsActor(row) && row.LastTurn != nil && row.LastTurn.EndedAt >= since {
			asleep.Rows = append(asleep.Rows, *row)
		}
	}
	r.ctx.Send(r.roster.Notifier, asleep)
}
