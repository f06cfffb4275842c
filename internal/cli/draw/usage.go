package draw

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/store/spend"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// dearestShown is how many chats a terminal gets a row for.
const dearestShown = 40

// Usage draws a report for a terminal. by and since are those of its request.
func (p Pen) Usage(out *term.Stream, report *messages.UsageReport, by string, since int64) (lines []term.Spans) {
	clock, period := Clock(time.Now()), ""
	if since > 0 {
		period = " since " + time.UnixMilli(since).Format("Mon 2 Jan 2006 15:04")
	}
	if len(report.Rows) == 0 {
		lines = p.wrap(term.Plain.Of("Nothing has been spent" + period + "."))
	} else {
		lines = append(out.Lines(spendTable(report.Rows, by, p.Width)), p.wrap(term.Dim.Of("Costs"+period+" are the agents' own estimates, not a bill."))...)
	}
	if report.Partial && report.TotalUSD != nil {
		lines = append(lines, p.wrap(term.Dim.Of("+ means that more was spent, at a cost that was not reported."))...)
	}
	if b := report.DailyBudget; b != nil {
		style := term.Plain
		if b.Exhausted {
			style = term.Red
		}
		text := fmt.Sprintf("Daily budget: %s of %s spent; it renews %s", transcript.Dollars(b.SpentUSD), transcript.Dollars(b.LimitUSD), clock(b.RenewsAt))
		lines = append(append(lines, nil), p.wrap(style.Of(text))...)
	}
	if len(report.Windows) > 0 {
		lines = append(append(lines, nil), out.Lines(windowTable(report.Windows, clock))...)
	}
	return lines
}

func spendTable(rows []messages.UsageRow, by string, columns int) (header []string, table [][]term.Span) {
	const figures, narrowest, widest = 58, 20, 40
	keyWidth := min(max(columns-figures, narrowest), widest)
	var total, rest messages.Spend
	namesakes := map[string]int{}
	for _, row := range rows {
		namesakes[row.Key]++
	}
	for i, row := range rows {
		total = spend.Sum(total, row.Spend)
		if by == messages.ByChat && i >= dearestShown {
			rest = spend.Sum(rest, row.Spend)
			continue
		}
		var notes []string
		if row.Deleted && row.SessionID != "" {
			notes = append(notes, "deleted")
		}
		if namesakes[row.Key] > 1 {
			notes = append(notes, "id …"+row.SessionID[max(len(row.SessionID)-8, 0):])
		}
		table = append(table, append(SpendCells(term.Plain, term.Fit(term.Line(row.Key), keyWidth), row.Spend, false), term.Dim.Of(strings.Join(notes, ", "))))
	}
	if more := len(rows) - len(table); more > 0 {
		table = append(table, append(SpendCells(term.Dim, fmt.Sprintf("%d more", more), rest, false), term.Dim.Of("in --json")))
	}
	if len(rows) > 1 {
		table = append(table, SpendCells(term.Bold, "total", total, false))
	}
	header = []string{strings.ToUpper(by), "COST", "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", ""}
	alignRight(header, table, 1, 2, 3, 4, 5)
	return header, table
}

// SpendCells are rounded for a person, and exact for a program.
func SpendCells(style term.Style, key string, s messages.Spend, exact bool) []term.Span {
	cost := Cost(s.CostUSD, s.Partial)
	if s.CostUSD != nil && exact {
		cost = strconv.FormatFloat(*s.CostUSD, 'f', -1, 64)
	}
	cells := []term.Span{style.Of(key), style.Of(cost)}
	for _, tokens := range []*int64{s.InputTokens, s.OutputTokens, s.CachedReadTokens, s.CachedWriteTokens} {
		if tokens == nil {
			cells = append(cells, term.Dim.Of("unknown"))
		} else {
			cells = append(cells, style.Of(Amount(*tokens, exact)))
		}
	}
	return cells
}

// alignRight pads columns of figures.
func alignRight(header []string, rows [][]term.Span, columns ...int) {
	for _, i := range columns {
		width := len(header[i])
		for _, row := range rows {
			width = max(width, len(row[i].Text))
		}
		header[i] = fmt.Sprintf("%*s", width, header[i])
		for _, row := range rows {
			row[i].Text = fmt.Sprintf("%*s", width, row[i].Text)
		}
	}
}

func windowTable(windows []messages.UsageWindow, clock func(int64) string) (header []string, rows [][]term.Span) {
	for _, w := range windows {
		used, resets, seen := term.Dim.Of("unknown"), "", ""
		if w.Utilization != nil {
			used = term.Plain.Of(fmt.Sprintf("%.0f%%", 100**w.Utilization))
		}
		if w.Rejected {
			used = term.Red.Of("reached")
		}
		if w.ResetsAt > 0 {
			resets = clock(w.ResetsAt) + ", in " + Lapse(time.Until(time.UnixMilli(w.ResetsAt)))
		}
		if w.SeenAt > 0 {
			seen = Ago(w.SeenAt)
		}
		rows = append(rows, []term.Span{term.Plain.Of(w.Harness), term.Plain.Of(transcript.LimitName(w.Window)), used, term.Plain.Of(resets), term.Dim.Of(seen)})
	}
	return []string{"ACCOUNT", "WINDOW", "USED", "RESETS", "AS OF"}, rows
}
