package chat

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// decide gives a policy's answer to a request, if it has one. An empty option cancels.
func decide(policy messages.Policy, asked *agent.PermissionAsked) (optionID string, decided bool) {
	if asked.ForPerson || len(asked.Request.Questions) > 0 {
		return "", false
	}
	if policy == messages.PolicyDenyAll {
		return pick(asked.Request.Options, "reject"), true
	}
	needs := messages.PolicyApproveAll
	switch asked.Request.ToolCall.Kind {
	case "read", "search", "fetch", "think":
		needs = messages.PolicyApproveReads
	case "edit":
		needs = messages.PolicyApproveEdits
	}
	if policyRank(policy) < policyRank(needs) {
		return "", false
	}
	optionID = pick(asked.Request.Options, "allow")
	return optionID, optionID != ""
}

func pick(options []messages.PermissionOption, verb string) string {
	for _, kind := range []string{verb + "_once", verb + "_always"} {
		if i := slices.IndexFunc(options, func(o messages.PermissionOption) bool { return o.Kind == kind }); i >= 0 {
			return options[i].OptionID
		}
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
	case "plan", "read-only":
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
	return c.Chat == nil || policyRank(policy) <= policyRank(c.Chat.Policy)
}

func (c Caller) mayGiveMode(mode string) bool {
	return c.Chat == nil || mode == c.Chat.CurrentModeID || modeRank(mode) <= min(modeRank(c.Chat.CurrentModeID), modeRank("auto"))
}

func personRequired(action string) *messages.Error {
	return rpcerr.Refused("permission.person_required", "only the person may %s, and this connection comes from inside a chat", action)
}
