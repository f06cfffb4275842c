package tui

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// learn takes in how the chat stands now.
func (c *chat) learn(detail messages.Detail) {
	c.bellDue = c.bellDue || calls(&c.detail, &detail)
	c.detail = detail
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

// signal reaches a person who is in another window.
func (c *chat) signal() {
	if c.detail.Name != "" {
		c.screen.Entitle(c.detail.Name + " · " + c.standing())
	}
	if c.bellDue {
		c.bellDue = false
		c.screen.Ring()
	}
}

// standing has none of the agent's words, since some terminals type their title back.
func (c *chat) standing() string {
	switch d := &c.detail; {
	case !c.online:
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
