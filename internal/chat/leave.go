package chat

import (
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/quota"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// planning is what the planner and the clock have been told in this life of the chat. A later life tells them anew.
type planning struct {
	// wish is the open turn's latest, made to the planner of this harness.
	wish    *quota.Wish
	harness string
	// pause is the end of the backoff that the alarm is set for.
	pause int64
	// sentAt is when the agent was last given a turn, and unserved is set until the model answers that.
	sentAt   int64
	unserved bool
	// rejected is set from a rejection until a call is served.
	rejected bool
	// toolAt is the last news of a tool call in that turn.
	toolAt int64
	// lastWords is the latest piece of the reply.
	lastWords string
}

// unsent reports whether the open turn has yet to go to the agent.
func (c *Chat) unsent() bool { return c.Row.Turn != nil && !c.Turn.WithAgent && c.Source == nil }

func (c *Chat) pausing() bool { return c.Row.RetryAt != 0 && !c.Turn.Paused && !c.Turn.Leave }

// heldBack reports whether the open turn may not go to the agent yet, nor have one started.
func (c *Chat) heldBack() bool {
	return c.unsent() && (c.pausing() || c.closing != nil && c.waiting() || c.Wish() != nil)
}

// Wish is the turn that waits for the planner's leave, if any.
func (c *Chat) Wish() *quota.Wish {
	waits, background := c.waitsOnLimits() || c.Sequel.Resumed, c.Row.Priority == messages.PriorityBackground
	if !waits && !background || !c.unsent() || c.Turn.Leave || c.pausing() || c.closing != nil {
		return nil
	}
	wish := &quota.Wish{TurnID: c.Row.Turn.TurnID, Since: c.Row.Turn.StartedAt, Waits: waits, Background: background}
	if c.Sequel.Rejection != nil {
		wish.Limit, wish.RejectedAt = c.Sequel.Rejection, c.Sequel.RejectedAt
	}
	return wish
}

// plan brings the planner and the alarm up to date with the open turn.
func (c *Chat) plan() {
	p, wish := &c.planning, c.Wish()
	if p.wish != nil && (c.Row.Turn == nil || c.Row.Turn.TurnID != p.wish.TurnID || c.Row.Harness != p.harness ||
		wish == nil && c.unsent() && !c.Turn.Leave) {
		c.endWish()
	}
	if wish != nil && (p.wish == nil || *wish != *p.wish) {
		p.wish, p.harness = wish, c.Row.Harness
		c.tellPlanner(quota.Report{Wish: wish})
	}
	switch pausing := c.pausing(); {
	case pausing && p.pause != c.Row.RetryAt:
		p.pause = c.Row.RetryAt
		c.setAlarm(alarmPause, "", time.Duration(max(p.pause-c.now(), 1))*time.Millisecond)
	case !pausing && p.pause != 0:
		p.pause = 0
		c.setAlarm(alarmPause, "", 0)
	}
}

// renewLeave asks again once an agent has started, since another chat may have met a limit meanwhile.
func (c *Chat) renewLeave() {
	if !c.Turn.Leave || c.Turn.Forced {
		return
	}
	c.Turn.Leave = false
	if was, wish := c.planning.wish, c.Wish(); was != nil && wish != nil && *wish == *was { // any other is news to [Chat.plan]
		c.tellPlanner(quota.Report{Wish: wish})
	}
}

func (c *Chat) endWish() {
	if p := &c.planning; p.wish != nil {
		c.step.Quota = append(c.step.Quota, quota.Report{Harness: p.harness, Over: p.wish.TurnID})
		p.wish = nil
	}
}

// Planned takes the planner's verdict.
func (c *Chat) Planned(verdict quota.Verdict) Step {
	switch wish := c.Wish(); {
	case wish == nil || wish.TurnID != verdict.TurnID:
	case verdict.WaitsFor == "":
		c.Turn.Leave = true
	case verdict.WaitsFor == c.Row.WaitsFor && sameLimit(verdict.Limit, c.Row.Limit):
	case verdict.WaitsFor == messages.WaitsForLimit && !c.waiting() && c.failOver(limitError(verdict.Limit)):
	default:
		c.wait(record.TurnWaiting{WaitsFor: verdict.WaitsFor, Limit: verdict.Limit, Tries: c.Sequel.Tries, CutOff: c.leftOff()})
	}
	return c.finish()
}

func sameLimit(a, b *messages.Limit) bool { return a == b || a != nil && b != nil && *a == *b }

func (c *Chat) tellPlanner(report quota.Report) {
	if !c.Process.Replaced || report.Wish != nil { // or it is news of the account that the chat has left
		report.Harness = c.Row.Harness
		c.step.Quota = append(c.step.Quota, report)
	}
}

func (c *Chat) windowsAre(windows agent.Windows) {
	c.tellPlanner(quota.Report{Windows: windows, Began: c.planning.sentAt})
}

// awaitModel is called as a turn goes to the agent.
func (c *Chat) awaitModel() {
	p := &c.planning
	p.sentAt, p.unserved, p.toolAt, p.lastWords = c.now(), true, 0, ""
}

// noteModel reports the model's first sign in a turn. The agent may answer a slash command by itself.
func (c *Chat) noteModel(update *agent.Update) {
	if !c.Turn.WithAgent || update.Subagent != "" {
		return
	}
	p, served := &c.planning, false
	switch update.Kind {
	case record.KindToolCallUpdate:
		p.toolAt = c.now()
	case record.KindToolCall, record.KindThoughtChunk:
		served = p.unserved
	case record.KindMessageChunk:
		p.lastWords, served = update.Text, p.unserved && c.command() == ""
	}
	if served {
		c.tellPlanner(quota.Report{Served: true, Began: p.sentAt, Retried: p.rejected || c.Turn.Forced})
		p.unserved, p.rejected = false, false
	}
}

func (c *Chat) noteRejected(limit *messages.Limit) {
	c.planning.rejected = true
	c.tellPlanner(quota.Report{Rejected: limit})
}

// noteAnswered reports the model call that followed the turn's last tool, which may have outlasted a limit.
func (c *Chat) noteAnswered(ended agent.TurnEnded) {
	if at := c.planning.toolAt; at != 0 && ended.StopReason != stopCancelled {
		c.tellPlanner(quota.Report{Served: true, Began: at})
	}
}
