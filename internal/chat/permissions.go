package chat

import (
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxPending is the number of open permission requests in one chat. Further ones are cancelled.
const maxPending = 256

// asked is what it takes to answer a pending request.
type asked struct {
	Key        string         `json:"key"`
	Grants     []record.Grant `json:"grants"`
	Background bool           `json:"background"`
}

func (c *Chat) permissionAsked(request agent.PermissionAsked) {
	id := c.newID()
	optionID, decided := c.decide(&request)
	if (c.Cancelling && !request.Background) || c.Process.Phase == stopping || len(c.Pending) >= maxPending {
		optionID, decided = "", true
	}
	if decided {
		// A call that is refused unseen must not be a way to read its file.
		if request.Proposed != nil && optionID != pick(request.Request.Options, "allow_once") {
			request.Request.ToolCall.Content = request.Proposed
		}
		c.log(record.KindPermissionAuto, record.PermissionAuto{
			PermissionID: id, Request: request.Request, Policy: c.Row.Policy, OptionID: optionID, Cancelled: optionID == "",
		})
		c.tell(agent.Decide{Key: request.Key, OptionID: optionID})
		return
	}
	pending := messages.PendingPermission{PermissionID: id, Request: request.Request}
	if c.Row.Turn != nil {
		pending.TurnID = c.Row.Turn.TurnID
	}
	c.Asked[id] = asked{request.Key, request.Grants, request.Background}
	c.log(record.KindPermissionRequest, pending)
}

func (c *Chat) permissionRetracted(key string) {
	for id, asked := range c.Asked {
		if asked.Key == key {
			c.logDecision(record.PermissionDecision{PermissionID: id, Retracted: true})
		}
	}
}

func (c *Chat) respond(from Ticket, caller Caller, r *messages.RespondPermission) {
	i := c.pendingIndex(r.PermissionID)
	if i < 0 {
		c.refuse(from, rpcerr.New(messages.CodeNotFound, "permission.not_pending",
			"no permission %.80q is pending: it was answered already, or its turn is over", r.PermissionID))
		return
	}
	options := c.Pending[i].Request.Options
	chosen := slices.IndexFunc(options, func(o messages.PermissionOption) bool { return o.OptionID == r.OptionID })
	var grants []record.Grant
	switch {
	case r.OptionID == "":
	case chosen < 0:
		c.refuse(from, rpcerr.Params("", "the request has no option %.80q", r.OptionID))
		return
	case caller.Chat != nil && !strings.HasPrefix(options[chosen].Kind, "reject"):
		c.refuse(from, personRequired("allow a request"))
		return
	case caller.WebRights && options[chosen].LoosensMode:
		c.refuse(from, rights.Web.MayLoosenMode(true))
		return
	case options[chosen].Kind == allowAlways:
		if grants = c.Asked[r.PermissionID].Grants; len(c.Grants)+len(grants) > maxGrants {
			c.refuse(from, rpcerr.Refused("grants.full", "the chat has %d grants, and the limit is %d: revoke one, or allow this once", len(c.Grants), maxGrants))
			return
		}
	}
	if chosen >= 0 && options[chosen].LoosensMode {
		c.noteOwnRights(caller)
	}
	if len(grants) > 0 {
		c.tell(agent.SetGrants{Grants: granting(c.Grants, grants)})
	}
	c.tell(agent.Decide{Key: c.Asked[r.PermissionID].Key, OptionID: r.OptionID, Answers: r.Answers})
	c.logDecision(record.PermissionDecision{
		PermissionID: r.PermissionID, Outcome: record.Outcome{OptionID: r.OptionID}, Answers: r.Answers, Client: caller.Label, Grants: grants,
	})
	c.reply(from, messages.Empty{})
}

// dropPermissions cancels the turn's pending requests and, with all, those of background work too.
func (c *Chat) dropPermissions(all bool) {
	for _, pending := range slices.Clone(c.Pending) {
		asked := c.Asked[pending.PermissionID]
		if asked.Background && !all {
			continue
		}
		if c.Process.Phase == up {
			c.tell(agent.Decide{Key: asked.Key})
		}
		c.logDecision(record.PermissionDecision{PermissionID: pending.PermissionID})
	}
}

func (c *Chat) logDecision(decision record.PermissionDecision) {
	decision.Outcome.Outcome = "selected"
	if decision.Outcome.OptionID == "" {
		decision.Outcome.Outcome = "cancelled"
	}
	delete(c.Asked, decision.PermissionID)
	c.log(record.KindPermissionDecision, decision)
}

func (s *State) applyPermission(at int64, payload any) {
	switch p := payload.(type) {
	case messages.PendingPermission:
		s.Pending = append(s.Pending, p)
		s.Row.StateSeq++
	case record.Revoked:
		s.Grants = slices.DeleteFunc(slices.Clone(s.Grants), func(g record.Grant) bool { return g.GrantID == p.GrantID })
	case record.PermissionDecision:
		s.Grants = granting(s.Grants, p.Grants)
		if i := s.pendingIndex(p.PermissionID); i >= 0 {
			s.Pending = slices.Delete(s.Pending, i, i+1)
		}
		if s.Row.Turn != nil { // the agent was not silent while it waited for us
			s.Row.HeardAt = at
		}
		s.Row.StateSeq++
	}
}
