package router

import (
	"cmp"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/away"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// usualAbsence is how far back a summary looks unless it is told.
const usualAbsence = 24 * time.Hour

// absence is a request for a summary, while the ledger is asked what that time has cost.
type absence struct {
	call  *mail.Call
	since int64
}

func (r *router) beginAway(call *mail.Call, request *messages.GetAway) {
	asked := absence{call, cmp.Or(request.Since, time.Now().Add(-usualAbsence).UnixMilli())}
	r.askLedger(r.absences.Add(asked), asked)
}

func (r *router) askLedger(token uint64, asked absence) {
	r.ctx.Send(r.roster.Ledger, &mail.Call{From: r.ctx.Self(), Token: token, Request: &messages.GetUsage{Since: asked.since, By: messages.ByChat}})
}

// endAway sums up this host's chats. If the ledger has failed, their cost is unknown.
func (r *router) endAway(answer *mail.Answer) {
	asked, open := r.absences.Take(answer.Token)
	if !open {
		return
	}
	settings, _, err := r.setup.Config.Load()
	if err != nil {
		settings = r.setup.Settings
	}
	host := away.Host{Pending: r.pending, Now: time.Now(), StallTimeout: settings.StallTimeout}
	host.Usage, _ = answer.Result.(messages.UsageReport)
	for _, row := range r.byAge {
		if local(row) {
			host.Rows = append(host.Rows, row)
		}
	}
	r.answer(asked.call, host.Sum(asked.since), nil)
}
