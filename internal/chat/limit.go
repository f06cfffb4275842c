package chat

import (
	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/quota"
)

// Wish is the turn that waits for the planner's leave, if any.
func (c *Chat) Wish() *quota.Wish { return nil }

// Planned takes the planner's verdict.
func (c *Chat) Planned(quota.Verdict) Step { return c.finish() }

func (c *Chat) windowsAre(e agent.Windows) {
	c.step.Quota = append(c.step.Quota, quota.Report{Windows: e})
}
