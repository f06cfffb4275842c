package chat

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	planMode    = "plan"
	allowAlways = "allow_always"
)

// decide gives the answer that needs no person, if there is one. An empty option cancels.
func (s *State) decide(asked *agent.PermissionAsked) (optionID string, decided bool) {
	options, policy := asked.Request.Options, s.Row.Policy
	switch needs, approvable := policyNeeded(asked, s.Row.CurrentModeID); {
	case asked.ForPerson || len(asked.Request.Questions) > 0:
	case policy == messages.PolicyDenyAll:
		return cmp.Or(pick(options, "reject_once"), pick(options, "reject_always")), true
	case !approvable:
	case policyRank(policy) >= policyRank(needs) || s.grantsCall(asked):
		optionID = pick(options, "allow_once")
		if policy == messages.PolicyApproveAll { // under any other, what the agent remembers could be more than the policy allows
			optionID = cmp.Or(optionID, pick(options, allowAlways))
		}
	}
	return optionID, optionID != ""
}

// policyNeeded is the strictest policy that approves a request. None widens a mode or the person's own rules.
func policyNeeded(asked *agent.PermissionAsked, mode string) (needs messages.Policy, approvable bool) {
	needs = messages.PolicyApproveAll
	switch asked.Request.ToolCall.Kind {
	case "read", "search", "fetch", "think":
		needs = messages.PolicyApproveReads
	case "edit":
		needs = messages.PolicyApproveEdits
	}
	approvable = asked.Guard != agent.Reserved && (mode != planMode || needs == messages.PolicyApproveReads)
	if asked.Guard == agent.Sensitive {
		needs = messages.PolicyApproveAll
	}
	return needs, approvable
}

func pick(options []messages.PermissionOption, kind string) string {
	if i := slices.IndexFunc(options, func(o messages.PermissionOption) bool { return o.Kind == kind }); i >= 0 {
		return options[i].OptionID
	}
	return ""
}

// policyRank rises as a policy gets looser.
func policyRank(policy messages.Policy) int {
	return slices.Index(messages.Policies(), policy)
}

// modeRank rises as a mode gets looser. One that we do not know counts as the loosest.
func modeRank(mode string) int {
	switch mode {
	case planMode, "read-only":
		return 0
	case "", "default", "manual", "dontAsk":
		return 1
	case "acceptEdits", "autoEdit":
		return 2
	case "auto":
		return 3
	}
	return 4
}

func (c Caller) mayGivePolicy(policy messages.Policy) bool {
	return c.Chat == nil || policyRank(policy) <= policyRank(c.policy())
}

// policy is what the caller's chat is really allowed without asking.
func (c Caller) policy() messages.Policy {
	if c.Chat.CurrentModeID == planMode && policyRank(c.Chat.Policy) > policyRank(messages.PolicyApproveReads) {
		return messages.PolicyApproveReads
	}
	return c.Chat.Policy
}

// MayNameServers refuses a chat that would have to ask before it ran a command, since an MCP server is one.
func (c Caller) MayNameServers(servers []jsonx.Raw) *messages.Error {
	if len(servers) > 0 && !c.mayGivePolicy(messages.PolicyApproveAll) {
		return personRequired("name MCP servers")
	}
	return nil
}

func (c Caller) mayGiveMode(mode string) bool {
	return c.Chat == nil || mode == c.Chat.CurrentModeID || modeRank(mode) <= min(modeRank(c.Chat.CurrentModeID), modeRank("auto"))
}

func personRequired(action string) *messages.Error {
	return rpcerr.Refused("permission.person_required", "only the person may %s, and this connection comes from inside a chat", action)
}
