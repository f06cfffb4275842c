package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/store/spend"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// dearestShown is how many chats a terminal gets a row for.
const dearestShown = 40

func (a *app) usageCommand() *cobra.Command {
	var since sinceFlag
	var grouping choices
	cmd := a.command("usage", "Show what the chats have spent, and how much of each account's limits", 0, 0, func(ctx context.Context, _ []string) error {
		by := cmp.Or(grouping.String(), messages.ByChat)
		report, err := call[messages.UsageReport](ctx, a, messages.GetUsage{Since: since.ms, By: by, TimeZone: a.timeZone()})
		if err != nil {
			return err
		}
		if a.json {
			return a.printJSON(report)
		}
		defer a.warnMissing("costs", report.Unreachable, report.Outdated)
		if a.Out.IsTerminal() {
			a.drawUsage(report, by, since.ms)
			return nil
		}
		var rows [][]term.Span
		for _, row := range report.Rows {
			rows = append(rows, a.spendCells(term.Plain, row.Key, row.Spend))
		}
		a.Out.Table(nil, rows)
		return nil
	})
	cmd.Long = cmd.Short + `.

Costs are the agents' own estimates, and no bill. Deleted chats still count. What an agent did not
report is unknown, and a + marks a sum that leaves such spend out. Cached tokens are counted apart from input.`
	since.register(cmd, "only what was spent since")
	grouping.register(cmd, "by", "one row for each", messages.ByChat, messages.ByDay, messages.ByModel, messages.ByHarness)
	return cmd
}

// timeZone names this command's zone, if it can, so that a day is the same one on each host.
func (a *app) timeZone() string {
	name := strings.TrimPrefix(a.getenv("TZ"), ":")
	if name == "" {
		name, _ = os.Readlink("/etc/localtime")
	}
	if _, below, found := strings.Cut(name, "zoneinfo/"); found {
		name = below
	}
	if _, err := time.LoadLocation(name); err != nil {
		return ""
	}
	return name
}

func (a *app) drawUsage(report *messages.UsageReport, by string, since int64) {
	clock, period := draw.Clock(time.Now()), ""
	if since > 0 {
		period = " since " + time.UnixMilli(since).Format("Mon 2 Jan 2006 15:04")
	}
	if len(report.Rows) == 0 {
		a.Out.Println(term.Plain.Of("Nothing has been spent" + period + "."))
	} else {
		a.drawSpend(report.Rows, by)
		a.Out.Println(term.Dim.Of("Costs" + period + " are the agents' own estimates, not a bill."))
	}
	if report.Partial && report.TotalUSD != nil {
		a.Out.Println(term.Dim.Of("+ means that more was spent, at a cost that was not reported."))
	}
	if b := report.DailyBudget; b != nil {
		style := term.Plain
		if b.Exhausted {
			style = term.Red
		}
		a.Out.Println()
		a.Out.Println(style.Of(fmt.Sprintf("Daily budget: %s of %s spent; it renews %s", transcript.Dollars(b.SpentUSD), transcript.Dollars(b.LimitUSD), clock(b.RenewsAt))))
	}
	if len(report.Windows) > 0 {
		a.Out.Println()
		a.drawWindows(report.Windows, clock)
	}
}

func (a *app) drawSpend(rows []messages.UsageRow, by string) {
	var total, rest messages.Spend
	var table [][]term.Span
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
		table = append(table, append(a.spendCells(term.Plain, term.Fit(term.Line(row.Key), 40), row.Spend), term.Dim.Of(strings.Join(notes, ", "))))
	}
	if more := len(rows) - len(table); more > 0 {
		table = append(table, append(a.spendCells(term.Dim, fmt.Sprintf("%d more", more), rest), term.Dim.Of("in --json")))
	}
	if len(rows) > 1 {
		table = append(table, a.spendCells(term.Bold, "total", total))
	}
	header := []string{strings.ToUpper(by), "COST", "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE", ""}
	alignRight(header, table, 1, 2, 3, 4, 5)
	a.Out.Table(header, table)
}

// spendCells are rounded for a person, and exact for a program.
func (a *app) spendCells(style term.Style, key string, s messages.Spend) []term.Span {
	cost := draw.Cost(s.CostUSD, s.Partial)
	if s.CostUSD != nil && !a.Out.IsTerminal() {
		cost = strconv.FormatFloat(*s.CostUSD, 'f', -1, 64)
	}
	cells := []term.Span{style.Of(key), style.Of(cost)}
	for _, tokens := range []*int64{s.InputTokens, s.OutputTokens, s.CachedReadTokens, s.CachedWriteTokens} {
		if tokens == nil {
			cells = append(cells, term.Dim.Of("unknown"))
		} else {
			cells = append(cells, style.Of(a.amount(*tokens)))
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

func (a *app) drawWindows(windows []messages.UsageWindow, clock func(int64) string) {
	var rows [][]term.Span
	for _, w := range windows {
		used, resets, seen := term.Dim.Of("unknown"), "", ""
		if w.Utilization != nil {
			used = term.Plain.Of(fmt.Sprintf("%.0f%%", 100**w.Utilization))
		}
		if w.Rejected {
			used = term.Red.Of("reached")
		}
		if w.ResetsAt > 0 {
			resets = clock(w.ResetsAt) + ", in " + span(time.Until(time.UnixMilli(w.ResetsAt)))
		}
		if w.SeenAt > 0 {
			seen = a.when(w.SeenAt)
		}
		rows = append(rows, []term.Span{term.Plain.Of(w.Harness), term.Plain.Of(transcript.LimitName(w.Window)), used, term.Plain.Of(resets), term.Dim.Of(seen)})
	}
	a.Out.Table([]string{"ACCOUNT", "WINDOW", "USED", "RESETS", "AS OF"}, rows)
}
