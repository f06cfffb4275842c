package router

import "github.com/acpmux-actors/acpmux-actors/internal/fleet"

// followResult notes whether a chat is a helper whose turn has ended, and whose result is on its way.
// The lead's row comes before its answer to the helper, and so before the helper's row that ends this.
func (r *router) followResult(id string) {
	leadID, was := r.reporting[id]
	if row := r.rows[id]; row != nil && row.ResultDue && row.Turn == nil && row.Fault == "" {
		r.reporting[id] = row.LeadID
	} else if was {
		delete(r.reporting, id)
		r.checkWaits(leadID)
	}
}

// expectsResult reports whether a result may be about to open a turn of this chat.
func (r *router) expectsResult(id string) bool {
	for helperID, leadID := range r.reporting {
		if host := fleet.HostOf(helperID); leadID == id && (host == "" || r.reachable[host]) {
			return true
		}
	}
	return false
}
