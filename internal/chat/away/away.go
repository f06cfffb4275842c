// Package away sums up a host's chats for a person who comes back.
package away

import (
	"cmp"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Sum sorts rows by how they stand now. usage is by chat, and from since on.
func Sum(rows []*messages.Summary, usage *messages.UsageReport, since, now int64, stallTimeout time.Duration) messages.Away {
	sum := messages.Away{Since: since, TotalUSD: usage.TotalUSD, Partial: usage.Partial}
	costs := make(map[string]*float64, len(usage.Rows))
	for _, row := range usage.Rows {
		costs[row.SessionID] = row.CostUSD
	}
	for _, row := range rows {
		add := func(list *[]messages.AwayChat, event, text string, at int64) {
			*list = append(*list, messages.AwayChat{
				SessionID: row.SessionID, Name: row.Name, Event: event, Text: text, At: at,
				CostUSD: costs[row.SessionID], Unread: row.Unread, CutOff: row.CutOff, Limit: row.Limit,
			})
		}
		switch last := row.LastTurn; {
		case row.PendingPermissions > 0:
			add(&sum.Waiting, messages.AlertPermission, "waits for a permission", row.UpdatedAt)
		case row.WaitsFor != "":
			add(&sum.Paused, messages.AlertLimit, "waits for a usage limit", row.UpdatedAt)
		case row.Turn != nil && stallTimeout > 0 && now-row.HeardAt >= stallTimeout.Milliseconds():
			add(&sum.Stalled, messages.AlertStalled, "silent", row.HeardAt)
		case row.Turn != nil, row.Workflows > 0:
			sum.Working++
		case last == nil:
		case row.CutOff == messages.CutOffByBudget:
			add(&sum.Waiting, messages.AlertBudget, last.ErrorText, last.EndedAt)
		case row.CutOff == messages.CutOffByLimit:
			add(&sum.Waiting, messages.AlertLimit, last.ErrorText, last.EndedAt)
		case row.QueuePaused:
			add(&sum.Waiting, messages.AwayHeld, "its queue is held", last.EndedAt)
		case last.EndedAt < since:
		case last.Status == messages.TurnFailed:
			add(&sum.Failed, messages.AlertFailed, cmp.Or(last.ErrorText, last.Detail), last.EndedAt)
		case last.Status == messages.TurnCompleted:
			add(&sum.Finished, messages.AlertDone, row.Preview, last.EndedAt)
		}
	}
	fleet.TrimAway(&sum)
	return sum
}
