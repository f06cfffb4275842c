package chat

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/team"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// leashing is how a helper keeps to its lead, as far as no record says.
type leashing struct {
	// atBirth waits for the first process, since only that tells which mode its own settings give it.
	atBirth *team.Leash
	// triedMode has been found too loose for triedFor. An agent may refuse to leave it.
	triedMode string
	triedFor  team.Rights
}

// Rein brings a helper back within its lead's rights and budgets. It may be told the same any number of times.
func (c *Chat) Rein(leash team.Leash) Step {
	if c.closing != nil {
		return c.finish()
	}
	c.joinPurses(leash)
	if c.OwnRights && leash.Tightened && !leash.Covers(team.RightsOf(&c.Row)) {
		c.log(record.KindOwnRights, record.OwnRights{})
	}
	if !c.OwnRights {
		c.reinPolicy(leash)
		c.reinMode(leash)
	}
	return c.finish()
}

// joinPurses passes over those that the person has taken the chat out of.
func (c *Chat) joinPurses(leash team.Leash) {
	joined := slices.DeleteFunc(leash.Unjoined(&c.Row), func(id string) bool {
		_, left := c.Budgeting.Drew[id]
		return left
	})
	if len(joined) > 0 {
		c.log(record.KindBudgetJoined, record.BudgetJoined{LeadName: leash.LeadName, DrawsOn: joined})
	}
}

func (c *Chat) reinPolicy(leash team.Leash) {
	if !leash.CoversPolicy(c.Row.Policy) {
		c.note("The policy %s allows more than its lead %q may do", c.Row.Policy, leash.LeadName)
		c.log(record.KindPolicy, record.Policy{Policy: leash.Policy})
	}
}

func (c *Chat) reinMode(leash team.Leash) {
	l, mode := &c.leashing, c.Row.CurrentModeID
	if leash.CoversMode(c.Row.Family, mode) || l.triedMode == mode && l.triedFor == leash.Rights {
		return
	}
	l.triedMode, l.triedFor = mode, leash.Rights
	offered := slices.DeleteFunc(slices.Clone(cmp.Or(c.Agent.Modes, &messages.Modes{}).AvailableModes), func(m messages.Mode) bool {
		return !leash.CoversMode(c.Row.Family, m.ID)
	})
	if len(offered) == 0 {
		c.note("The mode %s may allow more than its lead %q may do, but the agent offers no stricter one", mode, leash.LeadName)
		return
	}
	c.note("The mode %s allows more than its lead %q may do", mode, leash.LeadName)
	loosest := slices.MaxFunc(offered, func(a, b messages.Mode) int { return rights.ModeRank(a.ID) - rights.ModeRank(b.ID) }).ID
	if c.Process.Phase == absent || c.Process.Phase == stopping {
		c.logMode(loosest)
		return
	}
	key := c.newID()
	c.change(Ticket{}, key, agent.SetMode{Key: key, ModeID: loosest})
}

// reinAtStart comes when a process is up, and so before its first prompt.
func (c *Chat) reinAtStart() {
	leash := c.leashing.atBirth
	c.leashing = leashing{}
	if leash != nil && !c.OwnRights {
		c.reinMode(*leash)
	}
}

// noteOwnRights comes before a change of the policy or the mode. The person's holds, whatever the lead's.
func (c *Chat) noteOwnRights(caller Caller) {
	if caller.Chat == nil && c.Row.LeadID != "" && !c.OwnRights {
		c.log(record.KindOwnRights, record.OwnRights{Own: true})
	}
}

func (s *State) applyLeash(payload any) {
	switch p := payload.(type) {
	case record.OwnRights:
		s.OwnRights = p.Own
	case record.BudgetJoined:
		s.Row.DrawsOn = slices.Sorted(slices.Values(slices.Concat(s.Row.DrawsOn, p.DrawsOn)))
	}
}
