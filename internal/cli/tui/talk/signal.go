package talk

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// learn takes in how the chat stands now.
func (t *Talk) learn(detail messages.Detail) {
	t.bellDue = t.bellDue || calls(&t.detail, &detail)
	t.detail = detail
}

// calls reports whether a change is worth the bell. What the chat was like at first is not, nor a turn that a person has cancelled.
func calls(before, now *messages.Detail) bool {
	asked := slices.ContainsFunc(now.Pending, func(p messages.PendingPermission) bool {
		return !slices.ContainsFunc(before.Pending, func(old messages.PendingPermission) bool { return old.PermissionID == p.PermissionID })
	})
	last := now.LastTurn
	ended := last != nil && last.Status != messages.TurnCancelled && (before.LastTurn == nil || before.LastTurn.TurnID != last.TurnID)
	return before.SessionID != "" && (asked || ended)
}

// Calls reports, once, that the bell is due.
func (t *Talk) Calls() (due bool) {
	due, t.bellDue = t.bellDue, false
	return due
}

// Title reaches a person who is in another window.
func (t *Talk) Title() string {
	if t.detail.Name == "" {
		return ""
	}
	return term.Line(t.detail.Name + " · " + t.standing())
}

// standing has none of the agent's words, since some terminals type their title back.
func (t *Talk) standing() string {
	switch d := &t.detail; {
	case !t.online:
		return "offline"
	case len(d.Pending) > 0:
		return "needs you"
	case d.WaitsFor != "":
		return "paused"
	case d.Turn != nil, d.Workflows > 0:
		return "working"
	case d.CutOff != "":
		return "cut off"
	case d.Fault != "", d.LastTurn != nil && d.LastTurn.Status == messages.TurnFailed:
		return "failed"
	case d.LastTurn != nil && d.LastTurn.Status == messages.TurnCompleted:
		return "done"
	}
	return "ready"
}
