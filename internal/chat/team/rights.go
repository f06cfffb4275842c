package team

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/purse"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Rights are what a chat may do without asking.
type Rights struct {
	Policy       messages.Policy
	Family, Mode string
}

// RightsOf are those of a row.
func RightsOf(row *messages.Summary) Rights { return Rights{row.Policy, row.Family, row.CurrentModeID} }

// Covers reports whether other may do no more.
func (r Rights) Covers(other Rights) bool {
	return r.CoversPolicy(other.Policy) && r.CoversMode(other.Family, other.Mode)
}

// CoversPolicy reports whether a policy is no looser.
func (r Rights) CoversPolicy(policy messages.Policy) bool {
	return rights.PolicyRank(policy) <= rights.PolicyRank(r.Policy)
}

// CoversMode reports whether a mode is no looser. One that asks always is, or a lead that stops to plan would halt its team.
// So is any of another agent's, for a chat that may run every command anyway.
func (r Rights) CoversMode(family, mode string) bool {
	return rights.ModeRank(mode) <= max(rights.ModeRank(r.Mode), rights.ModeRank("")) || family != r.Family && r.Policy == messages.PolicyApproveAll
}

// MayDirect reports whether a chat may, without asking the person, give work to another: one of its team, or one that may do no more.
func MayDirect(sender, target *messages.Summary) bool {
	ofTeam := func(id string) bool { return id == sender.SessionID || slices.Contains(sender.Leads, id) }
	own, other := RightsOf(sender), RightsOf(target)
	own.Policy, other.Policy = rights.PolicyIn(own.Mode, own.Policy), rights.PolicyIn(other.Mode, other.Policy)
	return ofTeam(target.SessionID) || slices.ContainsFunc(target.Leads, ofTeam) || own.Covers(other)
}

// Leash is what a lead holds its helpers to.
type Leash struct {
	LeadName string
	Rights
	// Purses are the budgets that the lead spends from, which hold on its own host alone.
	Purses []string
	// Tightened is set if the lead has just lost rights. That outranks what the person gave a helper before.
	Tightened bool
}

// LeashOf is that of a lead as it now stands.
func LeashOf(lead *messages.Summary) Leash {
	leash := Leash{LeadName: lead.Name, Rights: RightsOf(lead)}
	if fleet.HostOf(lead.SessionID) == "" {
		leash.Purses = purse.Of(lead)
	}
	return leash
}

// Same reports whether two leashes ask the same of a helper.
func (l Leash) Same(other Leash) bool {
	return l.Rights == other.Rights && slices.Equal(l.Purses, other.Purses)
}

// Holds reports whether a helper is within it.
func (l Leash) Holds(helper *messages.Summary) bool {
	return l.Covers(RightsOf(helper)) && len(l.Unjoined(helper)) == 0
}

// Unjoined are the purses that a helper does not draw on.
func (l Leash) Unjoined(helper *messages.Summary) []string {
	return slices.DeleteFunc(slices.Clone(l.Purses), func(id string) bool { return id == helper.SessionID || slices.Contains(helper.DrawsOn, id) })
}
