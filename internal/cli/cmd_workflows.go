package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) workflowsCommand() *cobra.Command {
	var all, watch bool
	cmd := a.command("workflows", "List the workflows of every chat", 0, 0, func(ctx context.Context, _ []string) error {
		if watch {
			if err := a.watchWorkflows(ctx, all); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		}
		list, err := call[messages.WorkflowList](ctx, a, messages.ListWorkflows{IncludeEnded: all})
		if err != nil {
			return err
		}
		defer a.warnUnreachable("workflows", list.Unreachable)
		switch {
		case a.json:
			return a.printJSON(list)
		case len(list.Workflows) > 0:
			a.Out.Table(draw.WorkflowHeader(), a.workflowRows(list.Workflows))
		case all:
			a.hint("no workflow has run since the daemon started")
		default:
			a.hint("no workflow is running; --all adds those that ended")
		}
		return nil
	})
	cmd.Flags().BoolVarP(&all, "all", "a", false, "add the 50 that ended last")
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "keep the table up to date; a pipe gets a line for each change")
	cmd.AddCommand(a.stopWorkflowCommand())
	return cmd
}

func (a *app) workflowRows(list []messages.Workflow) [][]term.Span {
	return draw.WorkflowRows(list, !a.Out.IsTerminal())
}

func (a *app) stopWorkflowCommand() *cobra.Command {
	cmd := a.command("stop NAME [WORKFLOW]", "Stop a running workflow", 1, 2, func(ctx context.Context, args []string) error {
		w, err := a.findWorkflow(ctx, args)
		if err != nil {
			return err
		}
		if _, err := call[messages.Empty](ctx, a, messages.StopWorkflow{SessionID: w.SessionID, SubagentID: w.SubagentID}); err != nil {
			return inChat(w.SessionID, err)
		}
		return a.result(jsonx.Object{"sessionId": w.SessionID, "subagentSessionId": w.SubagentID}, "stopping %s in %s", w.Name, w.ChatName)
	})
	cmd.Long = cmd.Short + `.

WORKFLOW is its name or id, and is needed only if the chat runs several. An id also does without NAME.`
	cmd.ValidArgsFunction = a.completeSecond(func(ctx context.Context, chat *messages.Detail) (offers []cobra.Completion) {
		running, _ := a.runningWorkflows(ctx, chat.SessionID)
		for _, w := range running {
			offers = append(offers, offer(w.SubagentID, w.Name))
		}
		return offers
	})
	return cmd
}

// runningWorkflows lists those of one chat, or of all.
func (a *app) runningWorkflows(ctx context.Context, chatID string) ([]messages.Workflow, error) {
	list, err := call[messages.WorkflowList](ctx, a, messages.ListWorkflows{})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(list.Workflows, func(w messages.Workflow) bool { return chatID != "" && w.SessionID != chatID }), nil
}

// findWorkflow takes a chat and perhaps a workflow's name or id, or an id alone.
func (a *app) findWorkflow(ctx context.Context, args []string) (*messages.Workflow, error) {
	chat, noChat := a.chat(ctx, args[0])
	chatID, given := "", args[len(args)-1]
	switch {
	case noChat == nil:
		chatID = chat.SessionID
	case len(args) > 1 || !isNoSession(noChat):
		return nil, noChat
	}
	found, err := a.runningWorkflows(ctx, chatID)
	if err != nil {
		return nil, err
	}
	if len(args) > 1 || noChat != nil {
		found = slices.DeleteFunc(found, func(w messages.Workflow) bool {
			return !namesID(given, w.SubagentID) && (noChat != nil || w.Name != given)
		})
	}
	switch {
	case len(found) == 1:
		return &found[0], nil
	case len(found) > 1:
		var options []string
		for _, w := range found {
			options = append(options, fmt.Sprintf("%s (%s in %s)", w.SubagentID, w.Name, w.ChatName))
		}
		return nil, inChat(found[0].SessionID, fail(exitUsage, "ambiguous_workflow", "%d workflows match; name one: %s", len(found), strings.Join(options, ", ")))
	case noChat != nil:
		return nil, fail(exitNoSession, "", "no chat and no running workflow's id matches %q", given)
	case len(args) > 1:
		return nil, inChat(chatID, fail(exitRuntime, "workflows.not_running", "%s runs no workflow %q", chat.Name, given))
	}
	return nil, inChat(chatID, fail(exitRuntime, "workflows.not_running", "%s runs no workflow", chat.Name))
}
