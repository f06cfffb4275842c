package chat

import "github.com/acpmux-actors/acpmux-actors/internal/store/record"

// setLead has a running agent replaced as soon as no work would end with it, since it learns of its tools at its start.
func (c *Chat) setLead(from Ticket, lead bool) {
	if lead != c.Lead {
		c.log(record.KindLead, record.Lead{Lead: lead})
		c.Process.Outdated = true
		if lead && c.occupied() {
			c.note("The agent gets the team tools once its present work has ended")
		}
	}
	c.reply(from, c.Summary())
}
