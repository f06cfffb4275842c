package router

import (
	"github.com/acpmux-actors/acpmux-actors/internal/chat/team"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// pull is what a helper was last told, and at which of its records. It answers with its row, which must not tell it again.
type pull struct {
	team.Leash
	seq int64
}

// checkLeashes follows each new row. All is read from the rows, so a new router makes up for what the last one missed.
func (r *router) checkLeashes(before, row *messages.Summary) {
	r.checkLeash(row, false)
	if len(r.helpers) == 0 || before != nil && team.LeashOf(before).Same(team.LeashOf(row)) {
		return
	}
	tightened := before != nil && !team.RightsOf(row).Covers(team.RightsOf(before))
	for id := range r.helpers {
		if helper := r.rows[id]; r.leadOf(helper) == row {
			r.checkLeash(helper, tightened)
		}
	}
}

func (r *router) checkAllLeashes() {
	for id := range r.helpers {
		r.checkLeash(r.rows[id], false)
	}
}

func (r *router) checkLeash(helper *messages.Summary, tightened bool) {
	lead, id := r.leadOf(helper), helper.SessionID
	if lead == nil || lead.Policy == "" || !local(helper) { // the row of a chat that cannot be read has no policy
		return
	}
	leash := team.LeashOf(lead)
	leash.Tightened = tightened
	switch last, pulled := r.pulls[id]; {
	case leash.Holds(helper):
		delete(r.pulls, id)
	case !pulled || !last.Same(leash) || last.seq != helper.LastSeq:
		r.pulls[id] = pull{leash, helper.LastSeq}
		r.ctx.Send(r.roster.Sessions, &mail.Wake{ID: id, Mail: &mail.Rein{Leash: leash}})
	}
}

// leadOf is the nearest of a chat's leads that has not been deleted, or nil.
func (x *index) leadOf(helper *messages.Summary) *messages.Summary {
	for _, id := range helper.Leads {
		if lead := x.rows[id]; lead != nil {
			return lead
		}
	}
	return nil
}
