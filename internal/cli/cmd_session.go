package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) sessionCommand() *cobra.Command {
	return group("session", "Inspect, change or stop a chat, and answer its permissions",
		a.command("info NAME", "Show everything about a chat", 1, 1, a.onChat(a.showInfo)),
		a.command("cancel NAME", "Cancel the running turn", 1, 1, a.onChat(a.cancelTurn)),
		a.command("rename NAME NEW_NAME", "Rename a chat", 2, 2, a.onChat(a.rename)),
		a.stopCommand(), a.forkCommand(), a.setCommand(), a.allowCommand(), a.denyCommand(), a.grantsCommand(), a.revokeCommand(), a.tailCommand(), a.handOffCommand(), a.takeOverCommand(), a.resumeWatchCommand())
}

func (a *app) showInfo(ctx context.Context, chat *messages.Detail, _ []string) error {
	if a.json {
		return a.printJSON(chat)
	}
	var modes, models, waiting, grants []string
	if chat.Modes != nil {
		for _, mode := range chat.Modes.AvailableModes {
			modes = append(modes, mode.ID)
		}
	}
	for _, model := range chat.Models {
		models = append(models, model.ModelID)
	}
	for _, pending := range chat.Pending {
		waiting = append(waiting, describeRequest(pending.Request))
	}
	for _, grant := range chat.Grants {
		grants = append(grants, grant.Title)
	}
	var pid, lastTurn, cost, archived string
	if chat.Archived {
		archived = "yes"
	}
	if chat.CostUSD != nil || chat.CostPartial {
		cost = draw.Cost(chat.CostUSD, chat.CostPartial)
	}
	if chat.AgentPID != 0 {
		pid = strconv.Itoa(chat.AgentPID)
	}
	if last := chat.LastTurn; last != nil {
		lastTurn = strings.TrimPrefix(ending(last.Status, last.ErrorText, last.Detail), "turn ")
	}
	lead, helpers := a.teamOf(ctx, chat)
	a.Out.Fields(fields(slices.Concat([]string{
		"name", chat.Name, "id", chat.SessionID, "status", string(chat.Status), "archived", archived, "tags", strings.Join(chat.Tags, ", "),
		"activity", chat.Activity, "notes", remarks(chat.Summary, time.Now()),
		"waiting for", strings.Join(waiting, "; "),
	}, a.folderFields(chat), []string{
		"harness", chat.Harness,
		"model", chat.Model, "models", strings.Join(models, ", "), "mode", chat.CurrentModeID, "modes", strings.Join(modes, ", "),
		"policy", string(chat.Policy), "grants", strings.Join(grants, "; "), "agent pid", pid, "agent session", chat.AgentSessionID, "forked from", chat.ParentID,
		"forecast", strings.Join(draw.ConflictLines(chat.Conflicts), "; "),
		"helper of", lead, "helpers", helpers,
		"estimated cost", cost, "budget", budgetLine(&chat.Summary), "on limit", string(chat.OnLimit), "priority", string(chat.Priority),
		"created", a.when(chat.CreatedAt), "active", a.when(chat.UpdatedAt), "turns", strconv.Itoa(chat.TurnCount),
		"last turn", lastTurn, "last prompt", chat.LastPrompt, "last reply", chat.Preview, "mcp servers", serverLine(a.servers(ctx, chat)),
	})...))
	return nil
}

func (a *app) cancelTurn(ctx context.Context, chat *messages.Detail, _ []string) error {
	if _, err := call[messages.Empty](ctx, a, messages.Cancel{SessionID: chat.SessionID}); err != nil {
		return err
	}
	result := jsonx.Object{"sessionId": chat.SessionID, "cancelled": chat.Turn != nil}
	if chat.Turn == nil {
		return a.result(result, "%s has no running turn", chat.Name)
	}
	return a.result(result, "cancelling the turn of %s", chat.Name)
}

func (a *app) rename(ctx context.Context, chat *messages.Detail, args []string) error {
	renamed, err := call[messages.Summary](ctx, a, messages.Rename{SessionID: chat.SessionID, NewName: nameBeside(chat, args[0])})
	if err != nil {
		return err
	}
	return a.result(renamed, "renamed %s to %s", chat.Name, renamed.Name)
}

func (a *app) stopCommand() *cobra.Command {
	var purge, tree, yes bool
	cmd := a.command("stop NAME", "Stop a chat's agent; the next prompt resumes it", 1, 1, func(ctx context.Context, args []string) error {
		ref, err := a.chatRef(args[0])
		if err != nil {
			return err
		}
		chat, err := call[messages.Detail](ctx, a, messages.GetInfo{SessionID: ref})
		if err != nil { // one too damaged to describe can still be deleted
			chat = &messages.Detail{}
		}
		if tree {
			chat.Workflows += a.workflowsBelow(ctx, chat.SessionID)
		}
		if err := a.warnOfWorkflows(ctx, chat, yes); err != nil {
			return err
		}
		if tree {
			return a.killTree(ctx, messages.Kill{SessionID: ref, Purge: purge, Tree: true})
		}
		killed, err := call[messages.Killed](ctx, a, messages.Kill{SessionID: ref, Purge: purge})
		if err != nil {
			return err
		}
		defer a.noteSurvivors(ctx, killed)
		if chat.Watching != "" && !killed.Purged {
			defer a.hint("go on with: %s session watch %s", program, chat.Name)
		}
		return a.result(killed, "%s", endOf(killed))
	})
	cmd.Flags().BoolVar(&purge, "purge", false, "also delete the chat and its log")
	cmd.Flags().BoolVar(&tree, "tree", false, "do the same to its helpers, and to theirs")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask, at a terminal, before ending its workflows")
	return cmd
}

// warnOfWorkflows says that stopping a chat ends them, and lets a person at a terminal think again.
func (a *app) warnOfWorkflows(ctx context.Context, chat *messages.Detail, yes bool) error {
	if chat.Workflows == 0 {
		return nil
	}
	return a.warnFirst(ctx, workflowWarning(&chat.Summary), yes, fail(exitRuntime, "not_stopped", "%s goes on", chat.Name))
}

func workflowWarning(chat *messages.Summary) string {
	return fmt.Sprintf("stopping %s ends %s", chat.Name, draw.Count(chat.Workflows, "running workflow"))
}

func (a *app) forkCommand() *cobra.Command {
	var name, cwd string
	options := messages.ForkOptions{Tags: new([]string)}
	cmd := a.command("fork NAME [NEW_NAME]", "Copy a chat up to its last finished turn, and print the copy's name", 1, 2,
		a.onChat(func(ctx context.Context, chat *messages.Detail, args []string) (err error) {
			if len(args) > 0 {
				name = cmp.Or(name, args[0])
			}
			if cwd != "" {
				if cwd, err = folderOn(fleet.HostOf(chat.SessionID), cwd); err != nil {
					return err
				}
			}
			if err := a.checkWorktreeFlags(ctx, options.Worktree, options.Base); err != nil {
				return err
			}
			options.Name = nameBeside(chat, name)
			fork, err := call[messages.Opened](ctx, a, messages.Fork{SessionID: chat.SessionID, Cwd: cwd, Options: options})
			if err != nil {
				return err
			}
			for _, warning := range fork.Chat.Warnings {
				a.note(term.Yellow, "%s", warning)
			}
			return a.result(fork.Chat.Summary, "%s", fork.Chat.Name)
		}))
	cmd.Flags().StringVarP(&name, "name", "n", "", "the copy's name, as NEW_NAME")
	cmd.Flags().StringVar(&cwd, "cwd", "", "the `folder` the copy works in (default: the same)")
	registerWorktree(cmd, &options.Worktree, &options.Base)
	a.registerTagFlag(cmd, options.Tags, "tag", "give the copy a tag, beside those that it inherits")
	registerBudget(cmd, &options.BudgetUSD)
	cmd.Flag("budget").Usage = "give the copy a budget of its own, in dollars (default: it spends from the same)"
	registerLimits(cmd, &options.OnLimit, &options.Priority)
	_ = cmd.MarkFlagDirname("cwd")
	return cmd
}
