// Package alert decides what a person who is away is told about their chats, in which words, and when. It does no I/O.
//
// A [Tracker] compares each [Scene] of a chat with its journal of what has been raised, so a scene that comes twice
// raises nothing twice. The same journal is the queue of every target.
package alert

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/visible"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// textLength bounds an alert's text, in characters.
const textLength = 240

const inLoop = "is in a loop with other agents, whose messages are now held"

// ownWords leaves out an agent's, which in every text follow the first colon.
func ownWords(text string) string {
	own, _, _ := strings.Cut(text, ": ")
	return own
}

// of says how a chat stands, as far as its row tells.
func of(row *messages.Summary, now time.Time, stallTimeout time.Duration) (event, text string) {
	switch since, silent := SilentSince(row); {
	case row.Fault != "":
		return messages.AlertFailed, line("cannot run: " + row.Fault)
	case row.PendingPermissions > 0:
		return messages.AlertPermission, "waits for your answer"
	case row.HeldFor == messages.HeldForLoop:
		return messages.AlertLoop, inLoop
	case row.WaitsFor != "":
		return waiting(row, now)
	case silent && stalled(since, now, stallTimeout):
		return messages.AlertStalled, silence(since, now)
	}
	return ending(row, now)
}

// Asks says what a request wants of the person.
func Asks(request *messages.PermissionRequest) (event, text string) {
	switch call := &request.ToolCall; {
	case strings.HasPrefix(call.Title, "The MCP server "): // its form may have no fields, and then has no questions
		return messages.AlertQuestion, line("has a question: " + call.Title)
	case len(request.Questions) > 0:
		return messages.AlertQuestion, line("asks: " + request.Questions[0].Question)
	default:
		return messages.AlertPermission, line("needs permission: " + cmp.Or(call.Title, call.Kind, "a tool"))
	}
}

// SilentSince is when a chat that should be making progress was last heard. It is not silent if it rests or waits.
func SilentSince(row *messages.Summary) (at int64, silent bool) {
	switch {
	case row.Watching != "" || row.Fault != "" || row.PendingPermissions > 0 || row.WaitsFor != "":
		return 0, false
	case row.Turn != nil:
		return cmp.Or(row.HeardAt, row.Turn.StartedAt), true
	}
	return row.UpdatedAt, row.Workflows > 0
}

func stalled(since int64, now time.Time, timeout time.Duration) bool {
	return timeout > 0 && now.UnixMilli()-since >= timeout.Milliseconds()
}

func silence(since int64, now time.Time) string {
	seconds := (now.UnixMilli() - since) / 1000
	if seconds < 120 {
		return fmt.Sprintf("has been silent for %d s", seconds)
	}
	return fmt.Sprintf("has been silent for %d min", seconds/60)
}

func waiting(row *messages.Summary, now time.Time) (event, text string) {
	return messages.AlertLimit, line(transcript.Wait(row.WaitsFor, row.Limit, row.RetryAt, clock(now)))
}

// ending tells of the last turn, once nothing follows from it.
func ending(row *messages.Summary, now time.Time) (event, text string) {
	switch last := row.LastTurn; {
	case !endedHere(row) || row.Turn != nil:
		return "", ""
	case last.Detail == messages.ReasonBudgetExhausted:
		event, text = messages.AlertBudget, stoppedBy(row.Budget)
	case last.Status == messages.TurnFailed && row.Limit != nil:
		event, text = messages.AlertLimit, "is stopped by the "+transcript.Until(row.Limit, clock(now))
	case last.Status == messages.TurnFailed && row.CutOff == messages.CutOffByLimit:
		event, text = messages.AlertLimit, "was turned away by the API: "+last.ErrorText
	case last.Status == messages.TurnFailed:
		event, text = messages.AlertFailed, "failed: "+cmp.Or(last.ErrorText, last.Detail)
	case last.Status != messages.TurnCompleted || goesOn(row):
		return "", ""
	default:
		event, text = messages.AlertDone, finished(row)
	}
	return event, line(text)
}

// stoppedBy names no chat and no command, which would read differently on another host.
func stoppedBy(budget *messages.Budget) string {
	if budget == nil || !budget.Exhausted {
		return "was stopped by a budget"
	}
	which := "its"
	if budget.RenewsAt != 0 {
		which = "the daily"
	} else if budget.Of != "" {
		which = "a shared"
	}
	return fmt.Sprintf("was stopped by %s budget of %s, at an estimated %s", which, transcript.Dollars(budget.LimitUSD), transcript.Dollars(budget.SpentUSD))
}

// endedHere is false for a turn of a parent or of a transcript, which keeps its own time.
func endedHere(row *messages.Summary) bool {
	last := row.LastTurn
	return last != nil && last.EndedAt >= row.CreatedAt && last.StopReason != record.StopUnknown && row.Watching == ""
}

func goesOn(row *messages.Summary) bool {
	for _, queued := range row.Queue {
		if !queued.Held {
			return true
		}
	}
	return row.Workflows > 0 || row.Status == messages.StatusRunning || row.Status == messages.StatusWaiting
}

func finished(row *messages.Summary) string {
	text := "finished"
	if reason := row.LastTurn.StopReason; reason != "end_turn" {
		text += " (" + reason + ")"
	}
	if row.QueuePaused {
		text += ", with prompts still held"
	}
	if preview := strings.TrimSpace(row.Preview); preview != "" {
		text += ": " + preview
	}
	return text
}

// clock names the zone, since a message may be read in another.
func clock(now time.Time) func(int64) string {
	return func(ms int64) string {
		at := time.UnixMilli(ms).In(now.Location())
		if at.YearDay() == now.YearDay() {
			return at.Format("15:04 MST")
		}
		return at.Format("Mon 2 Jan 15:04 MST")
	}
}

// line makes any text one bounded line, with a mark for each character that has no shape.
func line(text string) string {
	runes := []rune(visible.Text(transcript.OneLine(text, textLength+1)))
	if len(runes) > textLength {
		return string(runes[:textLength-1]) + "…"
	}
	return string(runes)
}
