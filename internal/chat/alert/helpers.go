package alert

import (
	"time"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// followHelper notes whether a chat still owes its lead a result. The lead is not done before it has taken that up.
func (t *Tracker) followHelper(row *messages.Summary, now time.Time) {
	leadID, owed := t.owing[row.SessionID]
	if row.ResultDue {
		leadID, t.owing[row.SessionID] = row.LeadID, row.LeadID
	} else {
		delete(t.owing, row.SessionID)
	}
	if lead := t.chats[leadID]; lead != nil && owed != row.ResultDue {
		lead.helped = t.helped(leadID)
		lead.toldFrom = now.Add(afterword).UnixMilli()
	}
}

func (t *Tracker) helped(id string) bool {
	for _, leadID := range t.owing {
		if leadID == id {
			return true
		}
	}
	return false
}
