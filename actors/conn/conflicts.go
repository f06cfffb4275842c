package conn

import (
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// recheckTime is how long a list of changes waits for the forecast.
const recheckTime = 2 * time.Second

// rechecked is both the forecaster's answer and the timer that gives up on it.
type rechecked struct {
	mail.Quiet
	job *comparison
}

// recheck has a flagged chat's conflicts looked at again, so that whoever has its changes finds none that was mended by hand.
func (c *conn) recheck(job *comparison) {
	r := job.asked.to
	if _, looks := r.Request.(*messages.GetChanges); looks && r.resolved.Conflicts != nil {
		c.ctx.Send(c.roster.Forecaster, &mail.Recheck{ID: r.resolved.ID, From: c.ctx.Self(), Done: rechecked{job: job}})
		c.timers.Set(c.ctx, rechecked{job: job}, recheckTime)
	}
}

func (c *conn) endRecheck(over rechecked) {
	c.timers.Clear(over)
	if over.job.held {
		c.compared(over.job)
	}
}

// flagged puts the conflicts that the router knows of into a chat's answer.
func (c *conn) flagged(r *request, a *mail.Answer) *mail.Answer {
	if r.resolved == nil || r.resolved.Conflicts == nil {
		return a
	}
	flagged, conflicts := *a, r.resolved.Conflicts
	switch result := a.Result.(type) {
	case *messages.Detail:
		detail := *result
		detail.Conflicts, flagged.Result = conflicts, &detail
	case messages.Summary:
		result.Conflicts = conflicts
		flagged.Result = result
	case messages.Resumed:
		result.Conflicts = conflicts
		flagged.Result = result
	}
	return &flagged
}
