package claude

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
)

// guardOf says how firmly a request is meant for the person, and why.
func (t *translator) guardOf(r *toolRequest, kind string) (agent.Guard, string) {
	const byRule = "A rule in your settings asks for this"
	reason := lenient[string](r.Reason)
	switch why := lenient[string](r.ReasonType); {
	case why == "rule", lenient[any](r.AskRule) != nil, why == "subcommandResults" && t.mayMatchAskRule(r):
		return agent.Reserved, cmp.Or(reason, byRule)
	case why == "hook", lenient[bool](r.HookAsked):
		return agent.Reserved, cmp.Or(lenient[string](r.HookReason), reason, "One of your hooks asks for this")
	case why == "mode" && t.settings.mode == "plan":
		return agent.Reserved, cmp.Or(reason, "The chat is in plan mode")
	case why == "safetyCheck", why != "" && why != "mode" && kind == "edit": // acceptEdits would ask for these too
		return agent.Sensitive, reason
	}
	return agent.Unguarded, ""
}

// mayMatchAskRule looks for a rule's words in a compound command, for which Claude Code does not say which part made it ask.
func (t *translator) mayMatchAskRule(r *toolRequest) bool {
	command := lenient[input](r.Input).text("command")
	return slices.ContainsFunc(t.settings.askRules, func(rule string) bool {
		tool, pattern, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
		words := strings.FieldsFunc(strings.TrimSuffix(pattern, ":*"), func(r rune) bool { return strings.ContainsRune(` \`, r) })
		return tool == r.Tool && !slices.ContainsFunc(words, func(word string) bool { return !hasWord(command, word) })
	})
}

// hasWord takes a star for any part of a word.
func hasWord(command, word string) bool {
	found, err := regexp.MatchString(`(^|\W)`+strings.ReplaceAll(regexp.QuoteMeta(word), `\*`, `.*`)+`($|\W)`, command)
	return found || err != nil
}
