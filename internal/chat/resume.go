package chat

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Sequel is what it takes to go on with work that was held back or cut off: that of the open turn, or else of the last one.
type Sequel struct {
	CutOff record.CutOff `json:"cutOff,omitzero"`
	// First is the turn in which the work began, and Prompt its prompt while no turn is open.
	First  *messages.Turn  `json:"first,omitzero"`
	Prompt *record.Message `json:"prompt,omitzero"`
	// Rejection is the limit that it last met itself.
	Rejection  *messages.Limit `json:"rejection,omitzero"`
	RejectedAt int64           `json:"rejectedAt,omitzero"`
	Tries      int             `json:"tries,omitzero"`
	// Resumed is set if someone has asked for the open turn to go on, which then waits whatever the chat's choice, until it gets on with its work.
	Resumed bool `json:"resumed,omitzero"`
}

// leftOff is where the turn's work had stopped before its present try.
func (c *Chat) leftOff() record.CutOff {
	f := c.Turn.Failover
	if f == nil {
		return c.Sequel.CutOff
	}
	cut := record.CutOff{By: messages.CutOffByLimit, Reached: record.ReachedPrompt, Sent: f.Sent}
	if f.Try == agent.Onward {
		cut.Reached = record.ReachedWork
	}
	return cut
}

// sending is the present try of a turn that is with the agent.
func (c *Chat) sending() record.Sending {
	return cmp.Or(c.Turn.Sent, record.Sending{TurnID: c.Row.Turn.TurnID, PromptID: c.Row.Turn.PromptID})
}

// cutOff is where the turn's work stops if that is now. Only an agent that has reported a rejection is sure to have kept what it had.
func (c *Chat) cutOff(by string) record.CutOff {
	cut := c.leftOff()
	cut.By = by
	if !c.Turn.WithAgent {
		return cut
	}
	switch cut.Sent = c.sending(); {
	case c.Current == nil, cut.Reached == record.ReachedWork:
		cut.Reached = record.ReachedWork
	case by != messages.CutOffByLimit:
		cut.Reached = record.ReachedUnknown
	case c.Turn.Acted, c.Row.Preview != "", agent.Try(cut.Sent.Try) == agent.Onward, c.Agent.KeepsRejected && c.command() == "":
		cut.Reached = record.ReachedWork
	default:
		cut.Reached = record.ReachedPrompt
	}
	return cut
}

// cutOffBy is the cause of each failure, by its detail, after which a turn can go on.
var cutOffBy = map[string]string{
	detailUnknown: messages.CutOffByRestart, detailNotSent: messages.CutOffByRestart,
	reasonExited: messages.CutOffByCrash, messages.ReasonBudgetExhausted: messages.CutOffByBudget,
}

// resumable is how the turn can go on after this failure, or nil.
func (c *Chat) resumable(err *messages.Error, detail string) *record.CutOff {
	by := cutOffBy[detail]
	switch {
	case by != "":
	case err.Limit() != nil, putOff(err):
		by = messages.CutOffByLimit
	case c.Sequel.First != nil && !c.Turn.WithAgent: // a try that did not begin has changed nothing
		by = cmp.Or(c.Sequel.CutOff.By, messages.CutOffByLimit)
	default:
		return nil
	}
	return new(c.cutOff(by))
}

// resume goes on with what was cut off, and then with the queue.
func (c *Chat) resume(from Ticket, caller Caller, now bool) {
	held := slices.ContainsFunc(c.Queue, func(w Waiting) bool { return w.Held && !w.MaybeRead })
	resumed := now && c.heldBack() || !c.working() && (c.Row.CutOff != "" || held)
	switch {
	case !resumed:
	case c.mayRelease(caller) != nil:
		c.refuse(from, c.mayRelease(caller))
		return
	case now && caller.inBackground():
		c.refuse(from, personRequired("let a turn pass over the reserve"))
		return
	case c.overBudget() != nil:
		c.refuse(from, c.overBudget())
		return
	case !c.working():
		c.resumeTurn(caller, now)
		if held {
			c.releaseQueue()
		}
	}
	if resumed && now && c.unsent() {
		c.Turn.Leave, c.Turn.Forced = true, true
		c.endWish()
	}
	c.logStatus()
	c.reply(from, messages.Resumed{Summary: c.Summary(), Resumed: resumed})
}

// resumeTurn opens a turn that has no message of its own. The one that was cut off keeps its ending.
func (c *Chat) resumeTurn(caller Caller, now bool) {
	if c.Row.CutOff == "" {
		return
	}
	limit := c.Row.Limit
	c.log(record.KindTurnStarted, record.TurnStarted{
		Client: caller.Label, PromptID: c.newID(), TurnID: c.newID(), Resumes: &record.Resumes{TurnID: c.Row.LastTurn.TurnID, After: c.Row.CutOff},
	})
	c.Turn = turn{}
	if !now && limit != nil && limit.ResetsAt > c.now() { // so that the answer says so
		c.wait(record.TurnWaiting{WaitsFor: messages.WaitsForLimit, Limit: limit, CutOff: c.leftOff()})
	}
}

// releaseQueue leaves to a person the steers that the model may have seen.
func (c *Chat) releaseQueue() {
	queue := slices.Clone(c.Queue)
	c.log(record.KindQueueResumed, record.QueueResumed{Queued: len(queue)})
	for i := range queue {
		if message := queue[i].Message; message.Held && message.MaybeRead {
			message.Position = i + 1
			c.log(record.KindQueued, message)
		}
	}
}

// applySequel comes before the record takes its effect on the turn.
func (s *State) applySequel(at int64, payload any) {
	row, was := &s.Row, s.Sequel
	switch p := payload.(type) {
	case record.TurnStarted:
		s.Sequel, row.CutOff, row.WaitsFor, row.Limit, row.RetryAt = Sequel{}, "", "", nil, 0
		if p.Resumes != nil {
			prompt := *cmp.Or(was.Prompt, &record.Message{FromAgent: true})
			prompt.PromptID, prompt.TurnID = p.PromptID, p.TurnID
			was.Prompt, was.Resumed = nil, true
			s.Sequel, s.Current = was, &prompt
		}
	case record.TurnResult:
		s.Sequel, row.WaitsFor, row.Limit, row.RetryAt = Sequel{}, "", p.Limit, 0
		if p.CutOff == nil {
			return
		}
		s.Sequel, row.CutOff = Sequel{CutOff: *p.CutOff, First: cmp.Or(was.First, row.Turn), Prompt: s.Current}, p.CutOff.By
		if p.Limit != nil {
			s.Sequel.Rejection, s.Sequel.RejectedAt = p.Limit, at
		}
	}
}
