package rights

import (
	"slices"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// PolicyRank rises as a policy gets looser.
func PolicyRank(policy messages.Policy) int { return slices.Index(messages.Policies(), policy) }

// ModeRank rises as a mode gets looser. One that we do not know ranks just below those that ask for nothing.
func ModeRank(mode string) int {
	switch mode {
	case "plan", "read-only":
		return 0
	case "dontAsk":
		return 1
	case "", "default", "manual":
		return 2
	case "acceptEdits", "autoEdit":
		return 3
	case "auto":
		return 4
	case "bypassPermissions", "yolo", "full-access", "agent-full-access":
		return 6
	}
	return 5
}

// PolicyIn is what a policy really allows without asking in a mode.
func PolicyIn(mode string, policy messages.Policy) messages.Policy {
	most, bounded := map[string]messages.Policy{"plan": messages.PolicyApproveReads, "dontAsk": messages.PolicyAsk}[mode]
	if bounded && PolicyRank(policy) > PolicyRank(most) {
		return most
	}
	return policy
}
