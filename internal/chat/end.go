package chat

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// killer is a request that is answered once the process has ended: with err, if that is set.
type killer struct {
	ticket Ticket
	err    *messages.Error
}

func (c *Chat) kill(from Ticket, purge bool) {
	c.killers = append(c.killers, killer{ticket: from})
	if purge {
		c.Purging, c.closing = true, rpcerr.NoSession(c.Row.Name)
		for len(c.Queue) > 0 {
			c.removeQueued(c.Queue[0].PromptID)
		}
	}
	c.stopAgent(stopKill)
	if c.unsent() {
		c.endTurn(agent.TurnEnded{StopReason: stopCancelled}, stopKill)
	}
	if c.Opening != nil {
		c.Opening.Prompted = true // whether the chat stays is up to this request
	}
	c.wind(rpcerr.Refused("killed", "the chat was stopped"))
}

// Shutdown ends the process because the daemon stops. The chat is at rest once that has exited, but for a turn
// that waits, which stays open for the next daemon.
func (c *Chat) Shutdown() Step {
	if c.closing != nil || !c.Exists() {
		return c.finish()
	}
	c.closing = rpcerr.Closed()
	if c.Process.Phase != absent && c.Process.Why != stopKill {
		c.stopAgent(stopShutdown)
	}
	if c.unsent() && !c.waiting() {
		c.Process.Leaves = messages.StatusIdle
		if f := c.Turn.Failover; f != nil { // the first agent may have had the prompt
			c.failTurn(f.Cause, sourceProcess, f.Cause.Reason())
		} else {
			c.failTurn(rpcerr.With(c.closing, jsonx.Object{"sent": false}), sourceDaemon, detailNotSent)
		}
	}
	c.wind(c.closing)
	return c.finish()
}

// wind gives up all that would start another process.
func (c *Chat) wind(err *messages.Error) {
	turnID := ""
	if c.Row.Turn != nil {
		turnID = c.Row.Turn.TurnID
	}
	if !c.waiting() {
		c.holdQueue(turnID)
	}
	c.endEdits()
	c.dropPermissions(true)
	c.failSettings(err, false)
	c.failOpening(err)
	c.failAdoption(err)
	if c.Process.Phase == absent {
		c.ended()
	}
}

// ended answers what waited for the end of the process.
func (c *Chat) ended() {
	if !c.awaitsDelivery() {
		c.answerEnd(0)
	}
}

func (c *Chat) answerEnd(lostResults int) {
	for _, k := range c.killers {
		if k.err != nil {
			c.refuse(k.ticket, k.err)
		} else {
			c.reply(k.ticket, messages.Killed{SessionID: c.id, Purged: c.Purging, Name: c.Row.Name, LostResults: lostResults})
		}
	}
	c.killers = nil
	c.step.Purge = c.Purging
	if c.closing == nil {
		return
	}
	for promptID, waiters := range c.waiters {
		for _, w := range waiters {
			c.refuse(w.ticket, rpcerr.With(c.closing, jsonx.Object{"promptId": promptID}))
		}
	}
	clear(c.waiters)
}
