package chat

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// A turn that an API puts off pauses twice as long each time. The pauses add up to a little over six hours.
const (
	firstPause   = 5 * time.Second
	longestPause = 30 * time.Minute
	maxPauses    = 20
)

// waitingIdle is the longest that a turn which waits keeps an idle process, and with it a seat.
const waitingIdle = 5 * time.Minute

// limited marks an error as that of a usage limit.
func limited(err *messages.Error, limit *messages.Limit) *messages.Error {
	if limit == nil {
		return err
	}
	return rpcerr.With(rpcerr.Retryable(err), jsonx.Object{"limit": jsonx.Object{"window": limit.Window, "resetsAt": limit.ResetsAt}})
}

// limitError stands for a limit that the turn has not met itself.
func limitError(limit *messages.Limit) *messages.Error {
	limit = cmp.Or(limit, &messages.Limit{})
	return limited(rpcerr.Internal("", "the account has met its %s", transcript.LimitName(limit.Window)), limit)
}

// putOff reports whether a model's API asks for a later try, and names no time.
func putOff(err *messages.Error) bool {
	status := jsonx.Lenient[int](jsonx.Must(err.Data["apiStatus"]))
	return status == agent.StatusTooManyRequests || status == agent.StatusOverloaded
}

func (c *Chat) waitsOnLimits() bool {
	return cmp.Or(c.Row.OnLimit, c.Rules.OnLimit) == messages.OnLimitWait
}

// waiting reports whether the log has the open turn with no agent, so that it outlasts any process and any daemon.
func (s *State) waiting() bool { return s.Row.WaitsFor != "" }

// sitOut keeps open a turn that would fail with this error, and reports whether it did.
func (c *Chat) sitOut(err *messages.Error) bool {
	wait := record.TurnWaiting{WaitsFor: messages.WaitsForLimit, Limit: err.Limit(), Error: clip(err.Message, errorLength)}
	switch {
	case len(c.killers) > 0 || c.Purging:
		return false
	case c.waiting() && err.Reason() == rpcerr.ReasonTooManyAgents: // it has given up its seat to wait
		wait.CutOff = c.leftOff()
	case c.waitsOnLimits() && (wait.Limit != nil || putOff(err)), c.Sequel.Resumed && wait.Limit != nil && !c.Turn.Acted:
		wait.CutOff = c.cutOff(messages.CutOffByLimit)
	default:
		return false
	}
	if wait.Limit == nil && !c.backOff(&wait) {
		return false
	}
	c.retractEcho(err.Message)
	c.dropPermissions(false)
	c.Turn = turn{}
	c.wait(wait)
	return true
}

// retractEcho keeps out of the answer an error that the agent has also said as its last words, as Codex does.
func (c *Chat) retractEcho(message string) {
	words := c.planning.lastWords
	if before, echoed := strings.CutSuffix(strings.TrimRightFunc(words, unicode.IsSpace), strings.TrimSpace(message)); echoed && message != "" {
		c.log(record.KindRetracted, record.Retracted{ReplyBytes: len(words) - len(before)})
	}
	c.planning.lastWords = ""
}

// backOff makes a wait the next of the pauses, and reports whether one is left.
func (c *Chat) backOff(wait *record.TurnWaiting) bool {
	pauses := c.Sequel.Tries
	if c.Turn.Acted {
		pauses = 0
	}
	if pauses >= maxPauses {
		c.note("The turn is given up, after %d pauses that did not help", pauses)
		return false
	}
	wait.WaitsFor, wait.Tries, wait.Until = messages.WaitsForBackoff, pauses+1, c.now()+min(firstPause<<pauses, longestPause).Milliseconds()
	return true
}

// wait logs what the turn waits for. Its steers would wait as long, where they cannot be edited, so they are queued.
func (c *Chat) wait(wait record.TurnWaiting) {
	wait.TurnID = c.Row.Turn.TurnID
	c.log(record.KindTurnWaiting, wait)
	for _, steer := range slices.Clone(c.Steers) {
		if !c.SteersSent[steer.PromptID] {
			c.step.Steers = append(c.step.Steers, agent.SteerFate{PromptID: steer.PromptID, Fate: agent.Refused})
			steer.Steer, steer.TurnID = false, c.newID()
			c.enqueue(steer)
		}
	}
}

// turnAside takes a turn that the agent opens by itself while the chat's own waits.
func (c *Chat) turnAside() {
	c.Turn.Aside = true
	if cut := c.Sequel.CutOff; cut.Reached == record.ReachedPrompt { // the model sees that prompt now, and it can no longer be taken back
		cut.Reached = record.ReachedWork
		c.wait(record.TurnWaiting{WaitsFor: c.Row.WaitsFor, Limit: c.Row.Limit, Until: c.Row.RetryAt, Tries: c.Sequel.Tries, CutOff: cut})
	}
}

func (c *Chat) setOnLimit(from Ticket, choice messages.OnLimit) {
	if choice != c.Row.OnLimit {
		c.log(record.KindOnLimit, record.OnLimit{OnLimit: choice})
	}
	switch {
	case choice == messages.OnLimitWait:
	case c.Row.WaitsFor == messages.WaitsForLimit:
		c.failTurn(limitError(c.Row.Limit), sourceDaemon, "")
	case c.Row.WaitsFor == messages.WaitsForBackoff:
		c.failTurn(rpcerr.Retryable(rpcerr.Internal("", "the turn waits no longer for another try")), sourceDaemon, "")
	}
	c.reply(from, c.Summary())
}

// inBackground reports whether the caller is an agent that must leave the reserve alone.
func (c Caller) inBackground() bool {
	return c.Chat != nil && c.Chat.Priority == messages.PriorityBackground
}

func (c *Chat) setPriority(from Ticket, caller Caller, priority messages.Priority) {
	switch {
	case priority == cmp.Or(c.Row.Priority, messages.PriorityNormal):
	case priority != messages.PriorityBackground && caller.inBackground():
		c.refuse(from, personRequired("give a chat a higher priority than the caller's own"))
		return
	default:
		c.log(record.KindPriority, record.Priority{Priority: priority})
	}
	c.reply(from, c.Summary())
}

func (s *State) applyLimit(at int64, payload any) {
	row, sequel := &s.Row, &s.Sequel
	switch p := payload.(type) {
	case record.OnLimit:
		row.OnLimit = p.OnLimit
	case record.Priority:
		row.Priority = p.Priority
		if p.Priority == messages.PriorityNormal {
			row.Priority = ""
		}
	case record.TurnWaiting:
		row.WaitsFor, row.Limit, row.RetryAt, row.Activity = p.WaitsFor, p.Limit, p.Until, ""
		row.StateSeq++
		sequel.CutOff, sequel.Tries, sequel.First = p.CutOff, p.Tries, cmp.Or(sequel.First, row.Turn)
		if p.Error != "" {
			sequel.Rejection, sequel.RejectedAt = p.Limit, at
		}
	case record.TurnContinued:
		row.WaitsFor, row.Limit, row.RetryAt, row.HeardAt = "", nil, 0, at
		row.StateSeq++
	case record.Failover: // the limit was another account's
		sequel.Rejection, sequel.RejectedAt = nil, 0
	case record.SteerEnd:
		if read := p.Prompt == nil; read && sequel.CutOff.Reached == record.ReachedPrompt {
			sequel.CutOff.Reached = record.ReachedWork
		}
	}
}
