package claude

import (
	"cmp"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The reasons of a turn that did not fail in Claude Code's eyes, and yet was not carried out.
const (
	reasonHook    = "stopped_by_hook"
	reasonRefusal = "refusal"
)

// halt is what hooks have said against going on with a turn.
type halt struct {
	// blocked words the blocking of a prompt, and stopped a hook's answer that nothing is to continue.
	blocked, stopped string
	// reasoned is set if that answer gave a reason.
	reasoned bool
}

type hookResponse struct {
	Name     string `json:"hook_name"`
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	ExitCode int    `json:"exit_code"`
	Outcome  string `json:"outcome"`
}

// exitBlocks is the status by which a hook blocks an action. Claude Code tells of that where the action is.
const exitBlocks = 2

// onHookResponse is the only source of the reason for which a hook stopped a turn.
func (t *translator) onHookResponse(f *hookResponse, out *agent.Output) {
	answer := lenient[struct {
		Continue *bool  `json:"continue"`
		Reason   string `json:"stopReason"`
	}]([]byte(f.Stdout))
	switch {
	case answer.Continue != nil && !*answer.Continue:
		t.turn.halt.stopped, t.turn.halt.reasoned = because("The hook "+f.Name+" stopped the turn", answer.Reason), answer.Reason != ""
	case f.Outcome == "error" && f.ExitCode != exitBlocks && t.failedHooks.first(jsonx.Head(f.Name, maxKind)):
		t.notify(because("The hook "+f.Name+" failed", f.Stderr), out)
	}
}

// blockPrompt keeps the words for the turn's result, which shows whether anything else was left to do.
func (t *translator) blockPrompt(f *informational, out *agent.Output) {
	t.warn(t.turn.halt.blocked, out)
	t.turn.halt.blocked, _, _ = strings.Cut(f.Content, "\n\nOriginal prompt:")
	if f.Outcome.Reason != "" {
		t.turn.halt.blocked = because("A hook blocked the prompt", f.Outcome.Reason)
	}
}

// failure is nil unless a hook kept the turn from its end.
func (h *halt) failure(r *result) *messages.Error {
	var text string
	switch {
	case r.TerminalReason == "hook_stopped":
		text = cmp.Or(h.stopped, "A hook stopped the turn")
	case h.blocked != "" && r.ModelCalls == 0:
		text = strings.TrimSpace(h.blocked)
	default:
		return nil
	}
	return &messages.Error{Code: messages.CodeInternal, Message: text, Data: jsonx.Object{"reason": reasonHook}}
}

// explainEnd says what cut a turn short without failing it.
func (t *translator) explainEnd(r *result, out *agent.Output) {
	h := &t.turn.halt
	if r.ModelCalls > 0 {
		t.warn(h.blocked, out)
	}
	switch {
	case r.IsError || h.failure(r) != nil || r.aborted():
	case r.TerminalReason == "stop_hook_prevented": // the model had finished
		t.notice(agent.Notice{Text: h.stopped, Warning: h.reasoned}, out)
	case r.TerminalReason != "" && r.TerminalReason != "completed":
		t.warn("Claude Code ended the turn early: "+strings.ReplaceAll(r.TerminalReason, "_", " "), out)
	case t.turn.refused && r.StopReason != reasonRefusal:
		t.warn("The model declined to go on with a reply in this turn", out)
	}
}
