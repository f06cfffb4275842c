package board

import (
	"cmp"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/sift"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// group is a part of the list. They come in this order.
type group int

const (
	waiting group = iota
	flagged
	working
	resting
	groupCount
)

// groups has each group's heading in the list, and the word that counts it in the header.
var groups = [groupCount]struct {
	heading, counted string
	style            term.Style
}{
	waiting: {"Waiting for you", "waiting", term.Yellow},
	flagged: {"To look at", "to look at", term.Plain},
	working: {"Working", "working", term.Cyan},
	resting: {"Idle", "idle", term.Dim},
}

// standing is what the list says of a chat.
type standing struct {
	group group
	sign  term.Span
	word  string
}

var (
	asksSign    = term.Yellow.Of("?")
	stuckSign   = term.Yellow.Of("!")
	failedSign  = term.Red.Of("✗")
	unreadSign  = term.Green.Of("●")
	workingSign = term.Cyan.Of("▸")
	pausedSign  = term.Cyan.Of("‖")
	idleSign    = term.Dim.Of("·")
)

// legend explains the signs.
var legend = []struct {
	sign    term.Span
	meaning string
}{
	{asksSign, "asks"}, {stuckSign, "is stuck"}, {failedSign, "failed"}, {unreadSign, "is unread"}, {workingSign, "works"}, {pausedSign, "is paused"},
}

func standingOf(chat *messages.Summary) standing {
	stopped, last := chat.Status == messages.StatusClosed, cmp.Or(chat.LastTurn, &messages.LastTurn{})
	switch {
	case chat.PendingPermissions > 0:
		return standing{waiting, asksSign, "asks"}
	case chat.Archived:
		return standing{resting, idleSign, "archived"}
	case chat.Fault != "":
		return standing{flagged, failedSign, "fault"}
	case chat.WaitsFor != "":
		return standing{working, pausedSign, "paused"}
	case chat.Turn != nil, chat.Status == messages.StatusRunning:
		return standing{working, workingSign, cmp.Or(term.Line(chat.Activity), "working")}
	case stopped && chat.HeldFor == "" && (!chat.Unread || last.Status == messages.TurnCancelled):
		return standing{resting, idleSign, "stopped"}
	case chat.CutOff == messages.CutOffByBudget:
		return standing{flagged, stuckSign, "budget"}
	case chat.CutOff == messages.CutOffByLimit:
		return standing{flagged, stuckSign, "limit"}
	case chat.CutOff != "":
		return standing{flagged, stuckSign, "cut off"}
	case sift.Failed(chat):
		return standing{flagged, failedSign, "failed"}
	case holds(chat):
		return standing{flagged, stuckSign, "held"}
	case chat.Workflows > 0:
		return standing{working, workingSign, "workflow"}
	case chat.Unread:
		return standing{flagged, unreadSign, "unread"}
	case chat.Watching != "":
		return standing{resting, idleSign, "watched"}
	}
	return standing{resting, idleSign, ""}
}

// holds reports whether prompts or messages wait for the person to let them go.
func holds(chat *messages.Summary) bool {
	return chat.HeldFor != "" || slices.ContainsFunc(chat.Queue, func(queued messages.QueuedPrompt) bool { return queued.Held })
}

// activeAt is when a turn last began or ended. Ordering by every record would shuffle the list while agents stream.
func activeAt(chat *messages.Summary) int64 {
	switch {
	case chat.Turn != nil:
		return chat.Turn.StartedAt
	case chat.LastTurn != nil:
		return max(chat.LastTurn.EndedAt, chat.CreatedAt) // a fork is newer than the turn that it inherits
	}
	return chat.CreatedAt
}

// age counts no seconds, so that an idle list is seldom drawn.
func age(d time.Duration) string {
	if d < time.Minute {
		return "now"
	}
	return draw.Lapse(d)
}
