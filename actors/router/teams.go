package router

import (
	"cmp"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/sift"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/team"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// grant gives a chat its name and, if it is a helper that is being made, its place.
func (r *router) grant(claim *mail.Claim) (string, *messages.Error) {
	r.unclaim(claim.ID)
	if err := r.admit(claim.Place); err != nil {
		return "", err
	}
	return r.claim(claim)
}

// admit refuses a helper that is being made.
func (r *router) admit(place team.Place) *messages.Error {
	id := place.LeadID()
	if id == "" {
		return nil
	}
	// The request was on its way when the lead ended, unless its row is yet to come.
	if lead := r.rows[id]; lead == nil && fleet.HostOf(id) == "" && !r.unsure[id] || lead != nil && lead.Status == messages.StatusClosed {
		return rpcerr.Refused(messages.ReasonLeadStopped, "%s has been stopped, and starts no more helpers", r.nameOf(id))
	}
	return r.checkRoom(place)
}

// readmit refuses a stopped helper for which there is no longer room. How deep it lies was settled at its birth.
func (r *router) readmit(id string) *messages.Error {
	row := r.rows[id]
	if row == nil || row.Status != messages.StatusClosed || row.TeamDepth == 0 {
		return nil
	}
	return r.checkRoom(team.Place{Leads: row.Leads, Depth: 1})
}

// checkRoom counts the helpers that are being made too, so that those which come at once cannot pass the bound together.
func (r *router) checkRoom(place team.Place) *messages.Error {
	id, others := place.LeadID(), 0
	for _, helper := range r.below(id) {
		if helper.Level == 1 && helper.Status != messages.StatusClosed {
			others++
		}
	}
	settings, _, err := r.setup.Config.Load()
	if err != nil {
		settings = r.setup.Settings
	}
	return team.Bounds{Width: settings.MaxHelpers, Depth: settings.MaxTeamDepth}.Admit(place, r.nameOf(id), others)
}

// below holds the chats of a lead's tree, in no order.
func (x *index) below(leadID string) []messages.Helper {
	helpers := []messages.Helper{}
	add := func(helper messages.Helper, leads []string) {
		if helper.Level = team.Level(leads, leadID); helper.Level > 0 && helper.SessionID != leadID {
			helpers = append(helpers, helper)
		}
	}
	for id := range x.helpers {
		row := x.rows[id]
		add(messages.Helper{SessionID: id, Name: row.Name, Status: row.Status}, row.Leads)
	}
	for id, leads := range x.unborn {
		add(messages.Helper{SessionID: id, Name: x.claims[id]}, leads)
	}
	return helpers
}

// busyHelper names a chat below a lead that is being made, works or waits.
func (x *index) busyHelper(leadID string) (name string) {
	for _, helper := range x.below(leadID) {
		if row := x.rows[helper.SessionID]; (row == nil || sift.Busy(row) != "") && (name == "" || helper.Name < name) {
			name = helper.Name
		}
	}
	return name
}

func (r *router) listHelpers(call *mail.Call, request *messages.ListHelpers) messages.HelperList {
	id, _ := r.resolveOwn(request.LeadID)
	helpers := r.below(cmp.Or(id, strings.TrimPrefix(request.LeadID, r.self+"/")))
	helpers = slices.DeleteFunc(helpers, func(h messages.Helper) bool { return call.Relayed && fleet.HostOf(h.SessionID) != "" })
	slices.SortFunc(helpers, func(a, b messages.Helper) int { return cmp.Or(a.Level-b.Level, strings.Compare(a.Name, b.Name)) })
	return messages.HelperList{Helpers: helpers}
}
