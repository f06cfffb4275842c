package chat

import (
	"cmp"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	planMode    = "plan"
	dontAskMode = "dontAsk"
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
	case rights.PolicyRank(policy) >= rights.PolicyRank(needs) || s.grantsCall(asked):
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

func (c Caller) mayGivePolicy(policy messages.Policy) bool {
	return c.Chat == nil || rights.PolicyRank(policy) <= rights.PolicyRank(c.policy())
}

// policy is what the caller's chat is really allowed without asking.
func (c Caller) policy() messages.Policy { return rights.PolicyIn(c.Chat.CurrentModeID, c.Chat.Policy) }

// RunsCommands reports whether the caller is the person, or a chat that need not ask before it runs a command.
func (c Caller) RunsCommands() bool { return c.mayGivePolicy(messages.PolicyApproveAll) }

// MayShape refuses MCP servers and variables to any other, since either can make a new chat run a command.
func (c Caller) MayShape(r *messages.NewChat) *messages.Error {
	switch {
	case c.RunsCommands():
	case len(r.MCPServers) > 0:
		return personRequired("name MCP servers")
	case len(r.Options.Env) > 0 || r.Options.InheritEnv:
		return personRequired("choose a chat's environment")
	}
	return nil
}

func (c Caller) mayGiveMode(mode string) bool {
	return c.Chat == nil || mode == c.Chat.CurrentModeID || rights.ModeRank(mode) <= min(rights.ModeRank(c.Chat.CurrentModeID), rights.ModeRank("auto"))
}

func personRequired(action string) *messages.Error {
	return rpcerr.Refused("permission.person_required", "only the person may %s, and this connection comes from inside a chat", action)
}
