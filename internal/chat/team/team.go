// Package team says where a chat stands among leads and helpers, and whether there is room for one more. It does no I/O.
package team

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxLeads bounds the chats above it that a helper remembers.
const maxLeads = 64

// Place is where a chat stands, as in [messages.Summary]. It is zero for one that the person has made.
type Place struct {
	Leads []string
	Depth int
}

// Under is the place of a chat that is made from inside maker, which is nil for the person and has no name if it is gone.
func Under(maker *messages.Summary) (place Place) {
	if maker == nil || maker.Name == "" {
		return place
	}
	place.Leads = append([]string{maker.SessionID}, maker.Leads[:min(len(maker.Leads), maxLeads-1)]...)
	if maker.Lead || maker.TeamDepth > 0 {
		place.Depth = maker.TeamDepth + 1
	}
	return place
}

// LeadID is the chat right above, or "".
func (p Place) LeadID() string {
	if len(p.Leads) == 0 {
		return ""
	}
	return p.Leads[0]
}

// Level is 1 for a lead's own helper, 2 for a helper of that, and 0 for a chat outside its tree. A deleted chat between them still counts.
func Level(leads []string, leadID string) int { return slices.Index(leads, leadID) + 1 }

// Bounds are the config's maxHelpers and maxTeamDepth.
type Bounds struct{ Width, Depth int }

// Admit refuses a new helper for which there is no room beside so many others of its lead. A chat outside a team has room.
func (b Bounds) Admit(place Place, leadName string, others int) *messages.Error {
	switch {
	case place.Depth > b.Depth:
		return rpcerr.Refused(messages.ReasonTeamTooDeep,
			"a helper of %s would be at level %d of its team, and maxTeamDepth is %d: do the work in %[1]s itself, or raise maxTeamDepth in config.json",
			leadName, place.Depth, b.Depth)
	case place.Depth > 0 && others >= b.Width:
		return rpcerr.Refused(messages.ReasonTeamFull,
			"%s has as many helpers as maxHelpers allows, which is %d: give the work to one of them, stop one that is done, or raise maxHelpers in config.json",
			leadName, b.Width)
	}
	return nil
}
