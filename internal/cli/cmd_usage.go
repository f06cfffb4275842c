package cli

import (
	"cmp"
	"context"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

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
			for _, line := range (draw.Pen{Width: a.Out.Columns()}).Usage(a.Out, report, by, since.ms) {
				a.Out.Println(line...)
			}
			return nil
		}
		var rows [][]term.Span
		for _, row := range report.Rows {
			rows = append(rows, draw.SpendCells(term.Plain, row.Key, row.Spend, true))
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
