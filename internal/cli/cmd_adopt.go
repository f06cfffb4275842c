package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) adoptCommand() *cobra.Command {
	var req messages.NewChat
	var adoption messages.Adoption
	var ifLive choices
	var env envFlags
	cmd := a.command("adopt ID", "Take in a Claude Code conversation begun elsewhere, and print the chat's name", 1, 1, func(ctx context.Context, args []string) (err error) {
		if req.Options.Host, req.Options.Name, err = splitName(req.Options.Host, req.Options.Name); err != nil {
			return err
		}
		if req.Cwd != "" {
			if req.Cwd, err = folderOn(req.Options.Host, req.Cwd); err != nil {
				return err
			}
		}
		adoption.AgentSessionID, adoption.IfLive = args[0], ifLive.String()
		req.Options.Adopt = &adoption
		if err := env.apply(&req.Options, a.env); err != nil {
			return err
		}
		opened, err := a.open(ctx, req)
		if err != nil {
			return suggestIfLive(err, "--watch, --if-live fork or --if-live open")
		}
		if opened.Chat.Watching != "" {
			a.hint("it is read-only until: %s session take-over %s", program, opened.Chat.Name)
		}
		return a.result(opened.Chat.Summary, "%s", opened.Chat.Name)
	})
	cmd.Long = cmd.Short + ".\n\nID is the session id that Claude Code shows in /status."
	cmd.Flags().BoolVar(&adoption.Watch, "watch", false, "follow it read-only, until it is taken over")
	cmd.Flags().StringVarP(&req.Options.Name, "name", "n", "", "the chat's name (default: the folder's)")
	cmd.Flags().StringVarP(&adoption.Harness, "harness", "m", "", "the harness that goes on with it (default: Claude Code)")
	cmd.Flags().StringVar(&req.Cwd, "cwd", "", "the `folder` the agent works in (default: the conversation's own)")
	env.register(cmd)
	registerBudget(cmd, &req.Options.BudgetUSD)
	a.registerTags(cmd, &req.Options.Tags)
	registerLimits(cmd, &req.Options.OnLimit, &req.Options.Priority)
	a.registerHost(cmd, &req.Options.Host)
	_ = cmd.MarkFlagDirname("cwd")
	_ = cmd.RegisterFlagCompletionFunc("harness", a.completeHarnesses)
	registerIfLive(cmd, &ifLive)
	return cmd
}

func (a *app) takeOverCommand() *cobra.Command {
	var ifLive choices
	cmd := a.command("take-over NAME", "Make a watched chat one that takes prompts", 1, 1, a.onChat(func(ctx context.Context, chat *messages.Detail, _ []string) error {
		taken, err := call[messages.Summary](ctx, a, messages.TakeOver{SessionID: chat.SessionID, IfLive: ifLive.String()})
		if err != nil {
			return suggestIfLive(err, "--if-live fork or --if-live open")
		}
		return a.result(taken, "took over %s", taken.Name)
	}))
	registerIfLive(cmd, &ifLive)
	return cmd
}

func (a *app) resumeWatchCommand() *cobra.Command {
	return a.command("watch NAME", "Go on with a watch that was stopped", 1, 1, a.onChat(func(ctx context.Context, chat *messages.Detail, _ []string) error {
		watched, err := call[messages.Summary](ctx, a, messages.ResumeWatch{SessionID: chat.SessionID})
		if err != nil {
			return err
		}
		return a.result(watched, "watching %s", watched.Name)
	}))
}

func registerIfLive(cmd *cobra.Command, ifLive *choices) {
	ifLive.register(cmd, "if-live", "what to do if a running process holds it (default refuse)", "refuse", "fork", "open")
}

func suggestIfLive(err error, flags string) error {
	e := explain(err)
	if e.Detail == "adopt.live" {
		e.Message += " (use " + flags + ")"
	}
	return e
}
