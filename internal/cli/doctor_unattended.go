package cli

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/home/config"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (d *doctor) checkDailyBudget(settings config.Settings) {
	unsure := slices.DeleteFunc(slices.Sorted(maps.Keys(settings.Harnesses)), func(id string) bool {
		return settings.Harnesses[id].Kind == messages.KindClaude
	})
	if settings.DailyBudgetUSD > 0 && len(unsure) > 0 {
		d.add(verdictWarn, "dailyBudgetUsd", "it counts only the cost that agents report, and these may report none: %s", strings.Join(unsure, ", "))
	}
}

// checkTargets sends nothing. It tells how the daemon's latest tries went, or with none whether a command's program is there.
func (d *doctor) checkTargets(ctx context.Context, dir string, settings config.Settings, daemonAnswers bool) {
	var targets []messages.NotifyTarget
	for i, target := range settings.Notify {
		targets = append(targets, messages.NotifyTarget{Name: target.Name(i)})
	}
	if daemonAnswers {
		if known, err := call[messages.NotifyTargets](ctx, d.app, messages.GetNotify{}); err == nil { // an older daemon has been reported
			targets = known.Targets
		}
	}
	for i, target := range targets {
		switch {
		case target.Error != "":
			d.add(verdictWarn, target.Name, "%s (%s); after a fix, run: %s notify test", target.Error, d.when(target.FailedAt), program)
		case target.SentAt != 0:
			d.add(verdictOK, target.Name, "took its last notification (%s)", d.when(target.SentAt))
		case i < len(settings.Notify) && d.lacksProgram(dir, settings.Notify[i].Command):
			d.add(verdictWarn, target.Name, "there is no such program; a command is a list of words, and no shell reads it")
		default:
			d.add(verdictOK, target.Name, "not tried since the daemon started; run: %s notify test", program)
		}
	}
}

func (d *doctor) lacksProgram(dir string, command []string) bool {
	if command == nil {
		return false
	}
	_, err := proc.FindProgram(proc.Spec{Argv: []string{config.ExpandHome(command[0], d.env)}, Env: d.env, Dir: dir})
	return err != nil
}
