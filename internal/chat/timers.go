package chat

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxRevivals bounds the starts in a row of an agent that is wanted only for its timers.
const maxRevivals = 5

// KeepsTimers reports whether the chat's agent has to run for the sake of its timers. Stopping the chat pauses them,
// and those of one that is handed off go with its conversation.
func (s *State) KeepsTimers() bool {
	return s.Row.Timers > 0 && s.Row.Status != messages.StatusClosed && s.Source == nil
}

func (c *Chat) lacksTimers() bool {
	return c.KeepsTimers() && c.Process.Phase == absent && c.Process.Leaves != messages.StatusClosed && c.closing == nil && !c.TimersAwaitFunds()
}

// TimersAwaitFunds reports whether a budget keeps the agent from being started for the sake of its timers.
func (c *Chat) TimersAwaitFunds() bool { return c.KeepsTimers() && (!c.knowsFunds() || c.exhausted()) }

func (c *Chat) needsRevival() bool { return c.lacksTimers() && c.Process.Revivals < maxRevivals }

func (c *Chat) noteStalledTimers() {
	if c.lacksTimers() && !c.needsAgent() {
		c.note("The agent does not stay up, so its timers wait for the next prompt")
	}
}

func (c *Chat) timersAre(now agent.Timers) {
	switch {
	case now.Count == c.Row.Timers:
		return
	case c.Resume.Copy && c.Row.Timers == 0:
		c.note("This copy has taken along the timers of the conversation, %d in all, which now fire here too", now.Count)
	case now.Restored && now.Count < c.Row.Timers:
		c.note("The agent has come back with %d of its %d timers. The others have expired or are lost", now.Count, c.Row.Timers)
	}
	c.log(record.KindTimers, record.Timers{Count: now.Count})
}
