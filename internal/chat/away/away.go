// Package away sums up a host's chats for a person who comes back, in the words of their alerts.
package away

import (
	"cmp"
	"fmt"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/chat/alert"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Host is how one host's chats stand.
type Host struct {
	Rows []*messages.Summary
	// Pending has the requests that wait for an answer, by chat and oldest first.
	Pending map[string][]messages.PendingPermission
	// Usage is by chat, and of the time that is summed up.
	Usage        messages.UsageReport
	Aftermath    alert.Aftermath
	Now          time.Time
	StallTimeout time.Duration
}

// Sum lists what is the case now, and what has ended since then.
func (h *Host) Sum(since int64) messages.Away {
	sum := messages.Away{Since: since, TotalUSD: h.Usage.TotalUSD, Partial: h.Usage.Partial}
	costs := make(map[string]messages.Spend, len(h.Usage.Rows))
	for _, row := range h.Usage.Rows {
		costs[row.SessionID] = row.Spend
	}
	for _, row := range h.Rows {
		chat := h.describe(row)
		chat.CostUSD, chat.CostPartial = costs[row.SessionID].CostUSD, costs[row.SessionID].Partial
		open := row.Status != messages.StatusClosed // whoever has stopped a chat has dealt with it
		switch {
		case row.Fault != "":
			sum.Failed = append(sum.Failed, chat)
		case row.PendingPermissions > 0, open && chat.Event == messages.AlertLoop:
			sum.Waiting = append(sum.Waiting, chat)
		case row.WaitsFor != "":
			sum.Paused = append(sum.Paused, chat)
		case chat.Event == messages.AlertStalled:
			sum.Stalled = append(sum.Stalled, chat)
		case open && chat.Event != "" && (row.CutOff == messages.CutOffByBudget || row.CutOff == messages.CutOffByLimit),
			open && chat.Event == messages.AlertBudget && spent(row.Budget):
			sum.Waiting = append(sum.Waiting, chat)
		case open && row.QueuePaused:
			sum.Waiting = append(sum.Waiting, held(chat, row))
		case chat.Event == "" && h.Aftermath.Working(row):
			sum.Working++
		case chat.Event == "" || chat.At < since:
		case chat.Event == messages.AlertDone:
			sum.Finished = append(sum.Finished, chat)
		default:
			sum.Failed = append(sum.Failed, chat)
		}
	}
	fleet.TrimAway(&sum)
	return sum
}

func (h *Host) describe(row *messages.Summary) messages.AwayChat {
	chat := messages.AwayChat{
		SessionID: row.SessionID, Name: row.Name, At: cmp.Or(row.HeardAt, row.UpdatedAt), Unread: row.Unread, CutOff: row.CutOff, Limit: row.Limit, Budget: row.Budget,
	}
	chat.Event, chat.Text = h.Aftermath.Of(row, h.Now, h.StallTimeout)
	switch pending := h.Pending[row.SessionID]; {
	case row.Fault != "":
	case len(pending) > 0:
		chat.Event, chat.Text = alert.Asks(&pending[0].Request)
		if len(pending) > 1 {
			chat.Text += fmt.Sprintf(" (and %d more)", len(pending)-1)
		}
	case chat.Event == messages.AlertStalled:
		chat.At, _ = alert.SilentSince(row)
	case row.Turn == nil && row.LastTurn != nil:
		chat.At = row.LastTurn.EndedAt
	}
	if chat.Event == messages.AlertBudget && !spent(row.Budget) {
		chat.Text += ", which is no longer spent"
	}
	return chat
}

func spent(budget *messages.Budget) bool { return budget != nil && budget.Exhausted }

func held(chat messages.AwayChat, row *messages.Summary) messages.AwayChat {
	count := 0
	for _, queued := range row.Queue {
		if queued.Held {
			count++
		}
	}
	text := "holds a prompt"
	if count > 1 {
		text = fmt.Sprintf("holds %d prompts", count)
	}
	if chat.Event == messages.AlertFailed {
		text += ", since it " + chat.Text
	}
	chat.Event, chat.Text = messages.AwayHeld, text
	return chat
}
