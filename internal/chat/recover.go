package chat

import (
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Recover closes what an earlier life of the chat left open. Nothing that may have run is run again.
// A turn that waits has not, so it waits on.
func (c *Chat) Recover(cause string) Step {
	if !c.Exists() {
		return Step{}
	}
	if c.Row.SessionID != c.id {
		// A fork that was cut short, a copied folder, or a first record that is damaged.
		forked, _ := c.ForkPoint()
		forked.SessionID, forked.Name = c.id, "recovered-"+clip(c.id, 8)
		if forked.Policy == "" {
			forked.Policy = messages.PolicyAsk
		}
		c.log(record.KindForked, forked)
	}
	if c.Source != nil {
		c.recoverSource()
	}
	if c.Source != nil || c.quiet() {
		return c.finish()
	}
	c.Process.Leaves = messages.StatusIdle
	if c.Row.AgentPID != 0 {
		c.log(record.KindStopped, record.Exit{Reason: cause})
	}
	c.endEdits()
	c.disconnectSubagents()
	c.dropPermissions(true)
	c.doubtSteers()
	c.dropSteers(false)
	if c.waiting() {
		return c.finish()
	}
	if c.Row.Turn != nil {
		c.Turn.WithAgent = true // as far as is known
		c.spentUnknown()
		c.Process.Leaves = messages.StatusDisconnected
		c.failTurn(rpcerr.Internal(detailUnknown, "%s during this turn, so its outcome is unknown; it is not run again", cause), sourceDaemon, detailUnknown)
	}
	if c.Current != nil { // logged without the mark that it went to the agent
		c.putBack(*c.Current)
	}
	c.holdQueue("")
	return c.finish()
}
