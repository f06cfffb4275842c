package sift

import "github.com/acpmux-actors/acpmux-actors/messages"

// Busy says how a chat works or waits, in words that follow its name. It is empty for one that does neither.
func Busy(row *messages.Summary) string {
	switch {
	case row.PendingPermissions > 0:
		return "waits for a permission"
	case row.WaitsFor == messages.WaitsForBackoff || row.WaitsFor == messages.WaitsForOthers:
		return "waits to try again"
	case row.WaitsFor != "":
		return "waits for a usage limit"
	case row.Watching != "" && !row.WatchPaused():
		return "watches a conversation"
	case row.Turn != nil && !row.WatchPaused():
		return "is in a turn"
	case row.Workflows > 0:
		return "runs workflows"
	case row.QueuePaused:
		return "has held prompts"
	case row.Queued > 0:
		return "has queued prompts"
	case row.Timers > 0 && row.Status != messages.StatusClosed:
		return "has timers"
	case row.ResultDue:
		return "owes its lead a result"
	}
	return ""
}
