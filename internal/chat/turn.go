package chat

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	stopCancelled = "cancelled"
	// detailUnknown marks a turn that the daemon did not see to its end.
	detailUnknown = "outcome_unknown"
	// detailNotSent marks a turn that ended before any agent had its prompt.
	detailNotSent = "not_sent"
	// errorLength bounds the text of a turn's error, in characters.
	errorLength = 4000
)

// Who made a turn fail.
const (
	sourceAgent   = "agent"
	sourceProcess = "process"
	sourceDaemon  = "daemon"
)

// turn is how far the running turn has come.
type turn struct {
	// WithAgent is set once the process has the prompt, or opened the turn itself.
	WithAgent bool `json:"withAgent"`
	// Acted is set once the agent may have done something for it.
	Acted    bool      `json:"acted"`
	Failover *failover `json:"failover"`
	// Sent is what the agent knows it by, unless that is its own ids and a first try.
	Sent record.Sending `json:"sent,omitzero"`
	// Paused is set once it has sat out its backoff, and Leave once it may go to the agent whatever the limits.
	// Forced is set if it has that from someone who asked for a try, and not from the planner.
	Paused bool `json:"paused"`
	Leave  bool `json:"leave"`
	Forced bool `json:"forced"`
	// Aside is set while it waits, and the agent is in a turn of its own.
	Aside    bool `json:"aside"`
	briefing briefing
}

// working reports whether a turn runs, or an unread steer is about to open one.
func (s *State) working() bool { return s.Row.Turn != nil || len(s.Steers) > 0 }

func (c *Chat) startNextTurn() {
	i := c.nextWaiting()
	if c.working() || i < 0 || c.closing != nil {
		return
	}
	message := c.Queue[i].Message
	c.log(record.KindDequeued, record.Left{PromptID: message.PromptID, TurnID: message.TurnID, Queued: len(c.Queue) - 1})
	message.Position = 0
	c.startTurn(message)
}

func (c *Chat) startTurn(message record.Message) {
	c.log(record.KindUserMessage, message)
	c.log(record.KindTurnStarted, startOf(&message))
	c.Turn = turn{}
	c.logStatus()
}

func startOf(m *record.Message) record.TurnStarted {
	return record.TurnStarted{Prompt: clip(m.Text, promptLength), Client: m.Client, PromptID: m.PromptID, TurnID: m.TurnID}
}

// turnOpened logs a turn that no prompt asked for. Beside a prompt's turn, its output is part of that one.
func (c *Chat) turnOpened() {
	if c.Row.Turn == nil {
		c.openTurn(record.TurnStarted{Client: sourceAgent})
	} else if c.waiting() {
		c.turnAside()
	}
}

func (c *Chat) openTurn(started record.TurnStarted) {
	started.TurnID = c.newID()
	c.Cancelling = false // it was meant for the turn before
	c.log(record.KindTurnStarted, started)
	c.Turn = turn{WithAgent: true}
	c.awaitModel()
	c.logStatus()
}

func (c *Chat) turnEnded(ended agent.TurnEnded) {
	if ended.Err != nil && ended.Limit != nil {
		ended.Err = limited(ended.Err, ended.Limit)
		c.noteRejected(ended.Limit)
	}
	c.Turn.Aside = false
	if c.Row.Turn == nil || !c.Turn.WithAgent || c.sending().PromptID != ended.PromptID {
		return
	}
	switch {
	case c.endedByBudget(ended):
	case ended.Err == nil:
		c.noteAnswered(ended)
		c.endTurn(ended, "")
	case c.Cancelling:
		ended.StopReason = stopCancelled
		c.endTurn(ended, "")
	case ended.OutOfService && c.failOver(ended.Err), c.sitOut(ended.Err):
	default:
		c.failTurn(ended.Err, sourceAgent, ended.Err.Reason())
	}
	if c.Process.Phase == up {
		c.tell(agent.MeasureContext{})
	}
}

func (c *Chat) cancel() {
	switch {
	case !c.working() || c.Cancelling:
	case c.Row.Turn != nil && !c.Turn.WithAgent:
		if c.Turn.Aside {
			c.tell(agent.Cancel{})
		}
		c.endTurn(agent.TurnEnded{StopReason: stopCancelled}, "")
	default:
		c.Cancelling = true
		c.tell(agent.Cancel{})
		c.dropPermissions(false)
	}
}

// timeCancel bounds a cancel, from the moment the agent can hear it.
func (c *Chat) timeCancel() {
	c.Cancelling = c.Cancelling && c.working()
	if timed := c.Cancelling && !c.reconnecting(); timed != c.CancelTimed {
		after := c.Rules.CancelTimeout
		c.CancelTimed = timed
		if !timed {
			after = 0
		}
		c.setAlarm(alarmCancel, "", after)
	}
}

// endTurn closes the running turn as one that did not fail.
func (c *Chat) endTurn(ended agent.TurnEnded, detail string) {
	c.reviewResults(ended.StopReason != stopCancelled)
	c.keepUnsent()
	spend, running := c.closeSpend(), c.closeTurn()
	reason, status := cmp.Or(ended.StopReason, "end_turn"), messages.TurnCompleted
	if reason == stopCancelled {
		status = messages.TurnCancelled
	}
	c.log(record.KindTurnEnd, record.TurnEnd{StopReason: reason, TurnID: running.TurnID, TurnSeq: running.TurnSeq, AgentMark: ended.Mark})
	c.log(record.KindTurnResult, record.TurnResult{
		Status: status, StopReason: reason, TurnID: running.TurnID, TurnSeq: running.TurnSeq, PromptID: running.PromptID, Detail: detail,
		Spend: spend,
	})
	c.settle(running.PromptID, ended.Usage, nil)
	c.logStatus()
}

// failTurn closes the running turn as failed, and holds what waits, since it may build on that turn.
func (c *Chat) failTurn(err *messages.Error, source, detail string) {
	c.reviewResults(false)
	cutOff := c.resumable(err, detail)
	if c.keepUnsent() { // the queue has all that there is to go on with
		cutOff = nil
	}
	spend, running := c.closeSpend(), c.closeTurn()
	text := clip(err.Message, errorLength)
	c.log(record.KindTurnError, record.TurnError{Error: text, Code: err.Code, TurnID: running.TurnID, TurnSeq: running.TurnSeq})
	c.log(record.KindTurnResult, record.TurnResult{
		Status: messages.TurnFailed, TurnID: running.TurnID, TurnSeq: running.TurnSeq, PromptID: running.PromptID, Detail: detail,
		Error: text, Code: err.Code, ErrorText: text, ErrorCode: err.Code, ErrorSource: source, Spend: spend,
		Limit: err.Limit(), CutOff: cutOff,
	})
	c.holdQueue(running.TurnID)
	c.settle(running.PromptID, nil, err)
	c.logStatus()
}

func (c *Chat) closeTurn() *messages.Turn {
	c.dropPermissions(false)
	c.dropSteers(false)
	c.Cancelling = c.Cancelling && len(c.Steers) > 0
	c.Turn, c.Process.Revivals = turn{}, 0
	return c.Row.Turn
}

func (s *State) applyTurn(seq, at int64, payload any) {
	s.applyLimit(at, payload)
	s.applySequel(at, payload)
	switch p := payload.(type) {
	case record.TurnStarted:
		s.Row.Turn = &messages.Turn{TurnID: p.TurnID, PromptID: p.PromptID, TurnSeq: seq, StartedAt: at, Client: p.Client, Prompt: p.Prompt}
		s.Row.Preview, s.Row.HeardAt = "", at
		s.Row.TurnCount++
		s.Row.StateSeq++
	case record.Retracted:
		s.retractPreview(p.ReplyBytes)
	case record.Activity:
		s.Row.Activity, s.Row.HeardAt = p.Activity, at
	case record.Exit, record.Forked:
		s.Row.Activity = ""
	case record.TurnEnd:
		s.Deaths, s.Mark = 0, p.AgentMark
		if s.Resume.ID != "" && s.Current != nil && p.StopReason != stopCancelled && !s.passesRecapBy() {
			s.Forgot = false
		}
	case record.TurnResult:
		if p.Status != messages.TurnFailed {
			s.moveForkPoint(seq)
		}
		s.Row.Turn, s.Current, s.Row.HeardAt, s.Row.Unread, s.Mark, s.Left = nil, nil, 0, true, "", nil
		s.Row.Activity = ""
		s.Row.LastTurn = &messages.LastTurn{
			TurnID: p.TurnID, PromptID: p.PromptID, Status: p.Status, StopReason: p.StopReason,
			ErrorText: p.ErrorText, Detail: p.Detail, EndedAt: at, Spend: p.Spend,
		}
		s.Row.StateSeq++
		s.remember(payload)
	}
}

// moveForkPoint takes in a turn that has ended, unless a copy would be cut off before it.
func (s *State) moveForkPoint(seq int64) {
	switch from := s.ForkFrom; {
	case s.Resume.ID == "":
		s.ForkSeq = seq
	case from.At == "" || from.ID != s.Resume.ID || (s.Mark != "" && s.Mark != from.At):
		s.ForkSeq, s.ForkFrom = seq, Conversation{ID: s.Resume.ID, Copy: true, At: s.Mark}
	}
}
