package chaos

import (
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// checkGoesOn wants a sheltered chat to lose nothing, unless a harm explains it.
// A harm lasts until a turn that began after it has got a new process.
func (c *checker) checkGoesOn(chat string, harms []Harm) {
	var turnBegan, healed int64
	for _, r := range c.Logs[chat] {
		switch r.Kind {
		case record.KindTurnStarted:
			turnBegan = r.At
		case record.KindStarted, record.KindResumed:
			healed = turnBegan
		}
		if isLoss(&r) && !slices.ContainsFunc(harms, func(h Harm) bool { return h.From <= r.At && h.To >= healed }) {
			c.fail(GoesOn, "chat %q met only restarts, and has at seq %d: %s %.300s", chat, r.Seq, r.Kind, r.Msg)
		}
	}
}

// isLoss reports whether a record gives up a turn, the queue, a steer, a permission, a workflow or the agent.
func isLoss(r *messages.Record) bool {
	switch r.Kind {
	case record.KindTurnResult:
		return jsonx.Lenient[record.TurnResult](r.Msg).Status != messages.TurnCompleted
	case record.KindQueued:
		return jsonx.Lenient[record.Message](r.Msg).Held
	case record.KindPermissionDecision:
		return jsonx.Lenient[record.PermissionDecision](r.Msg).Outcome.OptionID == ""
	case record.KindSubagentState:
		update, _ := record.ParseUpdate(r.Kind, r.Msg)
		for _, event := range update.Subagents() {
			if event.State == messages.WorkDisconnected {
				return true
			}
		}
	case record.KindStopped:
		// The first is a client's doing, and the others come only to an agent at rest.
		return !slices.Contains([]string{"killed", "upgrade", "idle"}, jsonx.Lenient[record.Exit](r.Msg).Reason)
	case record.KindQueuePaused, record.KindExited, record.KindContextLost:
		return true
	}
	return false
}

// checkText wants the log to have the start of what each process said, exactly, and all of it up to the end of a completed turn.
// No harm excuses that.
func (c *checker) checkText(chat string) {
	var speech Speech
	var logged int
	var prompts []string
	for _, r := range c.Logs[chat] {
		switch r.Kind {
		case record.KindStarted, record.KindResumed:
			speech, logged = c.speechOf(jsonx.Lenient[record.AgentUp](r.Msg).PID, r.At), 0
		case record.KindMessageChunk:
			update, _ := record.ParseUpdate(r.Kind, r.Msg)
			if update.Subagent != "" {
				continue
			}
			text := Unbroken(update.Text)
			if rest := speech.Text[logged:]; !strings.HasPrefix(rest, text) {
				c.fail(WholeText, "chat %q has %.80q at seq %d, where its agent said %.80q", chat, text, r.Seq, rest)
				return
			}
			logged += len(text)
		case record.KindSteerRead:
			prompts = append(prompts, jsonx.Lenient[record.SteerEnd](r.Msg).PromptID)
		case record.KindTurnResult:
			result := jsonx.Lenient[record.TurnResult](r.Msg)
			cut := slices.ContainsFunc(append(prompts, result.PromptID), func(id string) bool { return speech.Ends[id] > logged })
			if cut && result.Status == messages.TurnCompleted {
				c.fail(WholeText, "chat %q completed a turn at seq %d without %.80q", chat, r.Seq, speech.Text[logged:])
				return
			}
			prompts = nil
		}
	}
}

// speechOf finds that of the process which had an id at a time.
func (c *checker) speechOf(pid int, at int64) (found Speech) {
	for _, s := range c.Speeches {
		if s.PID == pid && s.Began <= at && s.Began >= found.Began {
			found = s
		}
	}
	return found
}
