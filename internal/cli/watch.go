package cli

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// watchWorkflows shows the list until a signal. What ends meanwhile stays in it, so that its outcome is seen.
func (a *app) watchWorkflows(ctx context.Context, all bool) error {
	if err := a.connect(ctx); err != nil {
		return err
	}
	var clock <-chan time.Time
	live := a.Out.IsTerminal() && !a.json
	if live {
		clock = time.Tick(time.Second)
	}
	var shown []messages.Workflow
	var lacking []string
	old, subscribedAt := map[string]bool{}, 0
	changed := func() bool { return len(a.link.backlog) > 0 || a.link.losses != subscribedAt }
	for first, stale := true, true; a.Out.WriteError() == nil; first = false {
		if stale {
			a.link.backlog, subscribedAt = nil, a.link.losses
			list, err := call[messages.WorkflowList](ctx, a, messages.ListWorkflows{IncludeEnded: true, Subscribe: true})
			if err != nil {
				return err
			}
			list.Workflows = slices.DeleteFunc(list.Workflows, func(w messages.Workflow) bool {
				if first && !all && w.State != messages.WorkRunning {
					old[w.SubagentID] = true
				}
				return old[w.SubagentID]
			})
			hostsChanged := !slices.Equal(lacking, list.Unreachable)
			switch {
			case a.json && (first || hostsChanged || !reflect.DeepEqual(shown, list.Workflows)):
				_ = a.printJSON(list) // the loop sees a failed write
			case !a.json && !live:
				if hostsChanged {
					a.warnUnreachable("workflows", list.Unreachable)
				}
				// What an unreachable host ran is not known to be gone.
				a.printChanges(slices.DeleteFunc(shown, func(w messages.Workflow) bool {
					return slices.Contains(list.Unreachable, fleet.HostOf(w.SessionID))
				}), list.Workflows)
			}
			shown, lacking = list.Workflows, list.Unreachable
		}
		if live {
			a.Out.LiveTable(draw.WorkflowHeader(), a.workflowRows(shown), term.Dim.Of(draw.Tally(shown, lacking)+". Ctrl-C leaves."))
		}
		if stale = changed(); stale {
			continue
		}
		select {
		case work := <-a.link.Work():
			work()
			stale = changed()
		case <-clock:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil // the failed write is reported for every command
}

// printChanges prints the rows that differ in more than their time, oldest first. A deleted chat's read "gone".
func (a *app) printChanges(before, now []messages.Workflow) {
	const idColumn, stateColumn, timeColumn = 0, 3, 6
	known := map[string][]term.Span{}
	earlier := a.workflowRows(before)
	for _, row := range earlier {
		known[row[idColumn].Text] = row
	}
	var changed [][]term.Span
	for _, row := range slices.Backward(a.workflowRows(now)) {
		was := known[row[idColumn].Text]
		if was != nil {
			was[timeColumn] = row[timeColumn]
		}
		if !slices.Equal(was, row) {
			changed = append(changed, row)
		}
		delete(known, row[idColumn].Text)
	}
	for _, row := range earlier {
		if known[row[idColumn].Text] != nil && row[stateColumn].Text == messages.WorkRunning {
			row[stateColumn].Text, row[len(row)-1].Text = "gone", ""
			changed = append(changed, row)
		}
	}
	a.Out.Table(nil, changed)
}
