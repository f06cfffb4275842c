package draw

import (
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Waiting stands for a prompt that waits: its words, and the names of what is attached.
func Waiting(words, attachments string) string {
	if attachments == "" {
		return words
	}
	return strings.TrimSpace(words + " [" + attachments + "]")
}

// QueueState says in a word or so how a queued prompt stands.
func QueueState(queued *messages.QueuedPrompt) string {
	switch {
	case queued.Held && queued.MaybeRead:
		return "held (may have been read)"
	case queued.Held:
		return "held"
	case queued.Editing:
		return "being edited"
	}
	return "queued"
}

// Halt says in a few words what a chat's turn waits for, or what has cut the last one off. It is empty for any other chat.
func Halt(chat *messages.Summary, now time.Time) string {
	clock := Clock(now)
	switch {
	case chat.WaitsFor != "":
		return transcript.Wait(chat.WaitsFor, chat.Limit, chat.RetryAt, clock)
	case chat.CutOff == "":
		return ""
	case chat.Limit != nil && chat.Limit.ResetsAt > now.UnixMilli():
		return "cut off by the " + transcript.Until(chat.Limit, clock)
	case chat.Limit != nil && chat.Limit.ResetsAt != 0:
		return "cut off by the " + transcript.LimitName(chat.Limit.Window) + ", which has been reset"
	}
	return "cut off by " + transcript.Cause(chat.CutOff)
}

// Clock words times in Unix milliseconds for a reader at the time now.
func Clock(now time.Time) func(int64) string {
	return func(ms int64) string {
		switch at := time.UnixMilli(ms).In(now.Location()); {
		case at.Sub(now).Abs() < 10*time.Minute:
			return at.Format(time.TimeOnly)
		case at.Format(time.DateOnly) == now.Format(time.DateOnly):
			return at.Format("15:04")
		default:
			return at.Format("Mon 2 Jan 15:04")
		}
	}
}
