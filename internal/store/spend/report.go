package spend

import (
	"cmp"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// groupings give an entry's row, less its figures.
var groupings = map[string]func(e *entry, zone *time.Location) messages.UsageRow{
	messages.ByChat: func(e *entry, _ *time.Location) messages.UsageRow {
		return messages.UsageRow{Key: e.chat.name, SessionID: e.chat.id, Deleted: e.chat.deleted}
	},
	messages.ByDay: func(e *entry, zone *time.Location) messages.UsageRow {
		return messages.UsageRow{Key: time.UnixMilli(e.at).In(zone).Format(time.DateOnly)}
	},
	messages.ByModel: func(e *entry, _ *time.Location) messages.UsageRow {
		return messages.UsageRow{Key: cmp.Or(e.model, messages.UnknownModel)}
	},
	messages.ByHarness: func(e *entry, _ *time.Location) messages.UsageRow { return messages.UsageRow{Key: e.harness} },
}

// Report answers a request that has been validated, with days as they are in the zone. It has no windows.
func (b *Book) Report(r *messages.GetUsage, zone *time.Location) messages.UsageReport {
	rows, rowOf := table{}, groupings[cmp.Or(r.By, messages.ByChat)]
	for i := range b.entries {
		if e := &b.entries[i]; e.at >= r.Since {
			row := rowOf(e, zone)
			row.Spend = e.Spend
			rows.add(&row)
		}
	}
	return rows.report(r.By)
}

// Merge adds up the reports of several hosts, whose chats and windows already have their names in the fleet.
// The first is this host's own.
func Merge(request *messages.GetUsage, reports []*messages.UsageReport, unreachable []string) messages.UsageReport {
	rows, windows := table{}, []messages.UsageWindow{}
	for _, r := range reports {
		for i := range r.Rows {
			rows.add(&r.Rows[i])
		}
		windows = append(windows, r.Windows...)
	}
	merged := rows.report(request.By)
	merged.Windows, merged.DailyBudget, merged.Unreachable = windows, reports[0].DailyBudget, unreachable
	return merged
}

// table holds the spend of each row, which as a key has no figures.
type table map[messages.UsageRow]messages.Spend

func (t table) add(row *messages.UsageRow) {
	key := messages.UsageRow{Key: row.Key, SessionID: row.SessionID, Deleted: row.Deleted}
	t[key] = Sum(t[key], row.Spend)
}

func (t table) report(by string) messages.UsageReport {
	var total messages.Spend
	if len(t) == 0 {
		total = Nothing()
	}
	rows := make([]messages.UsageRow, 0, len(t))
	for row, spent := range t {
		row.Spend, total = spent, Sum(total, spent)
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b messages.UsageRow) int {
		if by == messages.ByDay {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Or(cmp.Compare(Cost(b.Spend), Cost(a.Spend)), cmp.Compare(a.Key, b.Key), cmp.Compare(a.SessionID, b.SessionID))
	})
	return messages.UsageReport{TotalUSD: total.CostUSD, Partial: total.Partial, Estimated: true, Rows: rows, Windows: []messages.UsageWindow{}}
}
