package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) adoptCommand() *cobra.Command {
	var req messages.NewChat
	var adoption messages.Adoption
	var ifLive choices
	var env envFlags
	var last bool
	cmd := a.command("adopt [ID|PATH]", "Take in a Claude Code conversation begun elsewhere, and print the chat's name", 0, 1, func(ctx context.Context, args []string) (err error) {
		if last && len(args) > 0 {
			return usage("--last chooses the conversation, and so takes no ID")
		}
		if req.Options.Host, req.Options.Name, err = splitName(req.Options.Host, req.Options.Name); err != nil {
			return err
		}
		if req.Cwd != "" {
			if req.Cwd, err = folderOn(req.Options.Host, req.Cwd); err != nil {
				return err
			}
		}
		adoption.IfLive = ifLive.String()
		req.Options.Adopt = &adoption
		if err := env.apply(&req.Options, a.env); err != nil {
			return err
		}
		opened, err := a.openAdopted(ctx, &req, args, last)
		if err != nil {
			return suggestIfLive(err, "--watch, --if-live fork or --if-live open")
		}
		if opened == nil {
			return nil
		}
		if opened.Chat.Watching != "" {
			a.hint("it is read-only until: %s session take-over %s", program, opened.Chat.Name)
		}
		return a.result(opened.Chat.Summary, "%s", opened.Chat.Name)
	})
	cmd.Long = cmd.Short + `.

With no argument it lists the conversations, this folder's first: to pick from at a terminal, and else as lines.
ID is the session id that Claude Code shows in /status, or a unique prefix. PATH is that of a transcript.
One that lies outside Claude Code's own folder is copied there.`
	cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"jsonl"}, cobra.ShellCompDirectiveFilterFileExt)
	cmd.Flags().BoolVar(&last, "last", false, "take this folder's newest conversation, or with none the newest of all")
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

func (a *app) handOffCommand() *cobra.Command {
	var force bool
	cmd := a.command("handoff NAME", "Stop the agent, print the claude --resume command, and watch the conversation", 1, 1,
		a.onChat(func(ctx context.Context, chat *messages.Detail, _ []string) error {
			handed, err := call[messages.HandedOff](ctx, a, messages.HandOff{SessionID: chat.SessionID, Force: force})
			if hasReason(err, "handoff.busy") {
				e := explain(err)
				e.Message += " (use --force)"
				return e
			}
			if err != nil {
				return err
			}
			a.noteHandoff(handed)
			return a.result(handed, "%s", handed.Command)
		}))
	cmd.Long = cmd.Short + `.

The command names the chat's folder and Claude Code's own. All else comes from the shell that runs it:
the chat's variables, MCP servers, tools, policy and budget do not go along.`
	cmd.Example = `  eval "$(` + program + ` session handoff fix)"` + "\n  " + program + " session take-over fix"
	cmd.Flags().BoolVar(&force, "force", false, "end a running turn and background work, and hold the prompts that wait")
	return cmd
}

func (a *app) noteHandoff(handed *messages.HandedOff) {
	if handed.Queued > 0 {
		a.note(term.Yellow, "held until it is taken over: %s", draw.Count(handed.Queued, "prompt"))
	}
	if host := fleet.HostOf(handed.SessionID); host != "" {
		a.note(term.Yellow, "the command is for a shell on %s", host)
	} else if a.getenv("CLAUDE_CONFIG_DIR") != "" && !strings.Contains(handed.Command, " CLAUDE_CONFIG_DIR=") {
		a.note(term.Yellow, "this shell sets CLAUDE_CONFIG_DIR and the chat does not; unset it for the command")
	}
	a.hint("%s is watched until: %s session take-over %[1]s", handed.Name, program)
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
