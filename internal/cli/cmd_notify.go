package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) notifyCommand() *cobra.Command {
	return group("notify", "Try the config's notification targets",
		a.command("test", "Send a test message to every target; exit 1 if one fails", 0, 0, a.testTargets))
}

func (a *app) testTargets(ctx context.Context, _ []string) error {
	tried, err := call[messages.NotifyTargets](ctx, a, messages.TestNotify{})
	switch {
	case err != nil:
		return err
	case len(tried.Targets) == 0:
		return fail(exitRuntime, "notify.no_targets", `no target is configured; add one to config.json, such as "notify": [{"command": ["my-script"]}]`)
	case a.json:
		if err := a.printJSON(tried); err != nil {
			return err
		}
	default:
		var rows [][]term.Span
		for _, target := range tried.Targets {
			verdict, outcome := term.Green.Of(verdictOK), "sent"
			if target.Error != "" {
				verdict, outcome = term.Red.Of(verdictFail), target.Error
			}
			rows = append(rows, []term.Span{verdict, term.Bold.Of(target.Name), term.Plain.Of(outcome)})
		}
		a.Out.Fields(rows)
	}
	if slices.ContainsFunc(tried.Targets, func(target messages.NotifyTarget) bool { return target.Error != "" }) {
		return exitWith(exitRuntime)
	}
	return nil
}
