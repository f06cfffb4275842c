package rows

import (
	"cmp"
	"fmt"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// remark words one of the daemon's records as a notice, a warning or a failure. Most have no text.
func remark(kind string, payload any) (rowKind, text string) {
	switch p := payload.(type) {
	case record.TurnResult:
		return turnRemark(&p)
	case record.Retry:
		delay := (time.Duration(p.DelayMs) * time.Millisecond).Round(100 * time.Millisecond)
		return messages.RowWarning, because(fmt.Sprintf("Retrying in %s (attempt %d of %d)", delay, p.Attempt, p.MaxAttempts), p.Error)
	case record.Failover:
		if p.Back {
			return messages.RowNotice, "Moved back to " + p.To
		}
		return messages.RowWarning, because("Moved from "+p.From+" to "+p.To, p.Reason)
	case record.ContextLost:
		return messages.RowWarning, because("The agent no longer remembers the turns above", p.Reason)
	case record.Diagnostic:
		return messages.RowWarning, because("Some of the agent's output was skipped", p.Text)
	case record.Exit:
		return messages.RowWarning, exitRemark(kind, p)
	case record.Forked:
		return messages.RowNotice, "Forked from " + p.ParentName
	case record.Mode:
		return messages.RowNotice, "Mode set to " + p.ModeID
	case record.Model:
		return messages.RowNotice, "Model set to " + p.ModelID
	case record.Policy:
		return messages.RowNotice, "Policy set to " + string(p.Policy)
	case record.Renamed:
		return messages.RowNotice, "Renamed from " + p.From + " to " + p.To
	}
	return "", ""
}

func turnRemark(result *record.TurnResult) (rowKind, text string) {
	switch result.Status {
	case messages.TurnFailed:
		return messages.RowFailure, cmp.Or(result.Error, result.ErrorText, "The turn failed")
	case messages.TurnCancelled:
		return messages.RowNotice, "Cancelled"
	}
	return messages.RowWarning, map[string]string{
		"max_tokens":        "The reply stopped at the model's limit on tokens",
		"max_turn_requests": "The turn stopped at its limit on requests",
		"refusal":           "The model declined to go on",
	}[result.StopReason]
}

// exitRemark is silent on a process that the daemon stopped or that left in good order: the next prompt resumes it.
func exitRemark(kind string, exit record.Exit) string {
	switch {
	case kind == record.KindStopped:
	case exit.Signal != "":
		return "The agent was ended by " + exit.Signal
	case exit.Code != nil && *exit.Code != 0:
		return fmt.Sprintf("The agent exited with code %d", *exit.Code)
	}
	return ""
}

func because(what, why string) string {
	if why == "" {
		return what
	}
	return what + ": " + why
}
