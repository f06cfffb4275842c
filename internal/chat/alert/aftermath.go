package alert

import (
	"time"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Aftermath is what rows do not tell: what has become of the work that turns left running. The zero value knows of none.
type Aftermath struct {
	// working holds the chats whose subagents still run.
	working map[string]bool
	// unfinished holds, by cause, what was said of a turn in place of "done".
	unfinished map[string]messages.Alert
}

// Aftermath returns a copy, for another actor.
func (t *Tracker) Aftermath() Aftermath {
	a := Aftermath{map[string]bool{}, map[string]messages.Alert{}}
	for id, c := range t.chats {
		a.working[id] = c.Subagents > 0
	}
	for cause, e := range t.causes {
		if e.Event != messages.AlertDone {
			a.unfinished[cause] = e.Alert
		}
	}
	return a
}

// Working reports whether a chat is at work, in a turn or outside one.
func (a Aftermath) Working(row *messages.Summary) bool {
	return row.Turn != nil || row.Workflows > 0 || a.working[row.SessionID]
}

// Of says how a chat stands, or gives no event if there is nothing to say. Times are told in the zone of now.
// A row does not tell a question from a permission: [Asks] does.
func (a Aftermath) Of(row *messages.Summary, now time.Time, stallTimeout time.Duration) (event, text string) {
	event, text = of(row, now, stallTimeout)
	if event != messages.AlertDone {
		return event, text
	}
	switch instead, unfinished := a.unfinished[endCause(row.SessionID, row.LastTurn.TurnID)]; {
	case instead.Event == messages.AlertBudget:
		return instead.Event, stoppedBy(row.Budget)
	case unfinished || a.Working(row):
		return instead.Event, instead.Text
	}
	return event, text
}
