package chat

import "github.com/acpmux-actors/acpmux-actors/internal/store/record"

// setLead has a running agent replaced as soon as no work would end with it, since it learns of its tools at its start.
func (c *Chat) setLead(from Ticket, caller Caller, lead bool) {
	switch {
	case lead == c.Lead:
	case lead && caller.Chat != nil && !caller.Chat.Lead && !caller.RunsCommands():
		c.refuse(from, personRequired("give a chat tools that the caller lacks"))
		return
	default:
		c.log(record.KindLead, record.Lead{Lead: lead})
		c.Process.Outdated = true
	}
	c.reply(from, c.Summary())
}
