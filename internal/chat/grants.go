package chat

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxGrants is the number of grants that one chat keeps.
const maxGrants = 1000

func grantIndex(grants []record.Grant, id string) int {
	return slices.IndexFunc(grants, func(g record.Grant) bool { return g.GrantID == id })
}

// granting adds to a copy of kept the grants that it lacks.
func granting(kept, more []record.Grant) []record.Grant {
	for _, grant := range more {
		if grantIndex(kept, grant.GrantID) < 0 {
			kept = append(slices.Clip(kept), grant)
		}
	}
	return kept
}

// grantsCall reports whether this very call has been granted. An agent applies its rules and directories itself.
func (s *State) grantsCall(asked *agent.PermissionAsked) bool {
	return slices.ContainsFunc(asked.Grants, func(g record.Grant) bool {
		return g.Rule == "" && g.Directory == "" && grantIndex(s.Grants, g.GrantID) >= 0
	})
}

func (c *Chat) revoke(from Ticket, id string) {
	i := grantIndex(c.Grants, id)
	if i < 0 {
		c.refuse(from, rpcerr.New(messages.CodeNotFound, "grants.unknown", "the chat has no grant %q", id))
		return
	}
	grant, p := c.Grants[i].Grant, &c.Process
	c.log(record.KindGrantRevoked, record.Revoked{Grant: grant})
	if p.Phase == up && c.Agent.Revokes {
		c.tell(agent.SetGrants{Grants: c.Grants})
	} else {
		p.Outdated = true
	}
	c.reply(from, messages.Revoked{Grant: grant, Pending: p.Outdated && c.occupied()})
}
