package conn

import (
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// flagged puts the conflicts that the router knows of into a chat's answer.
func (c *conn) flagged(r *request, a *mail.Answer) *mail.Answer {
	if r.resolved == nil || r.resolved.Conflicts == nil {
		return a
	}
	if _, looks := r.Request.(*messages.GetChanges); looks {
		c.ctx.Send(c.roster.Forecaster, &mail.Recheck{ID: r.resolved.ID})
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
