package chat

import (
	"cmp"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// deliveryPatience is how long the deletion of a helper waits for a lead that cannot be reached.
const deliveryPatience = 10 * time.Second

// Reporting is a helper's debt to its lead.
type Reporting struct {
	// ForAgents is set unless the latest prompt was the person's. A turn with no prompt goes on with that one's work.
	ForAgents bool `json:"forAgents,omitzero"`
	// Waived is the turn whose cancellation is no news.
	Waived string `json:"waived,omitzero"`
	// Owed are the results that the lead may not have, oldest first.
	Owed []Owed `json:"owed,omitempty"`
}

// Owed is a result without its reply, which the log has before the record EndSeq.
type Owed struct {
	record.Result
	EndSeq     int64  `json:"endSeq"`
	StopReason string `json:"stopReason,omitzero"`
	Error      string `json:"error,omitzero"`
}

// hasLead is false for an ephemeral chat, whose maker either reads the reply or has deleted it.
func (s *State) hasLead() bool { return s.Row.LeadID != "" && !s.Ephemeral }

// LedBy reports whether a caller is inside the chat that gets this one's results.
func (s *State) LedBy(caller Caller) bool {
	return s.hasLead() && caller.Chat != nil && caller.Chat.SessionID == s.Row.LeadID
}

func (s *State) fromLead(m *record.Message) bool { return s.hasLead() && senderOf(m) == s.Row.LeadID }

// resultDue is true without a break from the acceptance of work to the delivery of its result.
func (s *State) resultDue() bool {
	return s.hasLead() && (len(s.Reporting.Owed) > 0 || s.Reporting.ForAgents && s.working() ||
		slices.ContainsFunc(s.Steers, func(m record.Message) bool { return s.fromLead(&m) }) ||
		slices.ContainsFunc(s.Queue, func(w Waiting) bool { return w.FromAgent && !w.Held }))
}

// waive comes before a cancel or a stop, of which the lead need not be told if it is its own.
func (c *Chat) waive(caller Caller) {
	if open := c.Row.Turn; open != nil && c.LedBy(caller) && c.Reporting.Waived != open.TurnID {
		c.log(record.KindResultWaived, record.ResultWaived{TurnID: open.TurnID})
	}
}

// Delivered ends the oldest debt, if that is for this turn.
func (c *Chat) Delivered(delivered record.ResultDelivered) Step {
	if owed := c.Reporting.Owed; len(owed) > 0 && owed[0].TurnID == delivered.TurnID {
		c.log(record.KindResultDelivered, delivered)
		if c.Purging && c.Process.Phase == absent {
			c.ended()
		}
	}
	return c.finish()
}

// awaitsDelivery holds back the deletion of a helper that owes a result.
func (c *Chat) awaitsDelivery() bool {
	owes := c.Purging && len(c.Reporting.Owed) > 0
	if owes && !c.awaits(alarmDelivery) {
		c.setAlarm(alarmDelivery, "", deliveryPatience)
	}
	return owes
}

// giveUpDelivery lets the deletion go on.
func (c *Chat) giveUpDelivery() {
	lost := len(c.Reporting.Owed)
	for len(c.Reporting.Owed) > 0 {
		c.log(record.KindResultDelivered, record.ResultDelivered{TurnID: c.Reporting.Owed[0].TurnID, Gone: true})
	}
	if lost > 0 { // or else the last delivery has done so
		c.answerEnd(lost)
	}
}

// applyReport comes before the queue has taken in the record.
func (s *State) applyReport(seq, at int64, kind string, payload any) {
	if !s.hasLead() {
		return
	}
	r := &s.Reporting
	switch p := payload.(type) {
	case record.Message:
		if kind == record.KindUserMessage && !p.Steer {
			r.ForAgents = p.FromAgent
		}
	case record.SteerEnd:
		if steer, unread := s.Steer(p.PromptID); unread && kind == record.KindSteerRead && s.fromLead(&steer) {
			r.ForAgents = true
		}
	case record.ResultWaived:
		r.Waived = p.TurnID
	case record.TurnResult:
		if r.ForAgents && (p.Status != messages.TurnCancelled || p.TurnID != r.Waived) {
			result := record.Result{TurnID: p.TurnID, TurnSeq: p.TurnSeq, EndedAt: at, Status: p.Status}
			r.Owed = append(r.Owed, Owed{Result: result, EndSeq: seq, StopReason: p.StopReason, Error: cmp.Or(p.Error, p.ErrorText)})
		}
		r.Waived = ""
	case record.ResultDelivered:
		r.Owed = slices.DeleteFunc(r.Owed, func(o Owed) bool { return o.TurnID == p.TurnID })
	}
}
