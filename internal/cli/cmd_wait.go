package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// exitPermission is wait's own meaning of 2.
const exitPermission exit = 2

func (a *app) waitCommand() *cobra.Command {
	until := choices{several: true}
	var timeout seconds
	var all, replies bool
	cmd := a.command("wait [NAME...]", "Wait until a chat's turn ends or it needs a permission", 0, many, func(ctx context.Context, args []string) error {
		req := messages.Wait{Until: until.chosen, All: all}
		for _, name := range args {
			ref, err := a.chatRef(name)
			if err != nil {
				return err
			}
			req.Sessions = append(req.Sessions, ref)
		}
		if timeout.set {
			req.TimeoutMs = new(timeout.Milliseconds())
		}
		waited, err := a.waitFor(ctx, req)
		if err != nil {
			return err
		}
		if waited.TimedOut {
			var late []string
			for _, chat := range waited.Sessions {
				if !chat.Resolved {
					late = append(late, chat.Name+" "+doing(&chat.Summary))
				}
			}
			return fail(exitTimeout, "", "after %s, %s", timeout.Duration, strings.Join(late, ", "))
		}
		return a.printWaited(ctx, waited, replies)
	})
	cmd.Long = cmd.Short + `.

With no NAME, wait for any chat that is working now. Without --until, a chat that runs workflows is still working.
Exits 0 when a turn ended, 1 if it failed, 2 on a waiting permission, 3 on timeout.`
	cmd.ValidArgsFunction = a.completeChats
	until.register(cmd, "until", "the states to wait for (default ready,permission, and the end of workflows)",
		messages.UntilReady, messages.UntilPermission, messages.UntilRunning, messages.UntilDone, messages.UntilClosed)
	cmd.Flags().BoolVar(&all, "all", false, "wait for every chat, not just the first")
	cmd.Flags().Var(&timeout, "timeout", "give up after this long; the turn goes on")
	cmd.Flags().BoolVar(&replies, "print", false, "print the reply")
	return cmd
}

func doing(chat *messages.Summary) string {
	switch {
	case chat.Turn != nil || chat.PendingPermissions > 0:
	case chat.Workflows > 0:
		return "runs " + draw.Count(chat.Workflows, "workflow")
	case slices.ContainsFunc(chat.Queue, func(q messages.QueuedPrompt) bool { return q.Editing && !q.Held }):
		return "waits for an edit of a queued prompt"
	}
	return "is " + string(chat.Status)
}

// waitFor first names the chats that work now, or a turn that ends while the daemon restarts would no longer be among them.
func (a *app) waitFor(ctx context.Context, req messages.Wait) (*messages.Waited, error) {
	if len(req.Sessions) == 0 {
		look := req
		look.TimeoutMs = new(int64(0))
		now, err := call[messages.Waited](ctx, a, look)
		if err != nil || !now.TimedOut {
			return now, err
		}
		for _, chat := range now.Sessions {
			req.Sessions = append(req.Sessions, chat.SessionID)
		}
		if slices.ContainsFunc(req.Sessions, func(id string) bool { return fleet.HostOf(id) != "" }) {
			req.Sessions = nil // by name, the wait could move to that host
		}
	}
	return call[messages.Waited](ctx, a, req)
}

type waitedChat struct {
	messages.WaitedChat
	Reply *string `json:"reply,omitzero"`
	// turnIDs names the turn of that reply.
	turnIDs []string
}

func (a *app) printWaited(ctx context.Context, waited *messages.Waited, replies bool) error {
	var code exit
	var rows [][]term.Span
	chats := make([]waitedChat, len(waited.Sessions))
	for i, chat := range waited.Sessions {
		chats[i].WaitedChat = chat
		if !chat.Resolved {
			continue
		}
		ended := chat.LastTurn != nil && (slices.Contains(chat.Matched, messages.UntilReady) || slices.Contains(chat.Matched, messages.UntilDone))
		outcome := ""
		switch {
		case chat.Missing:
			chat.Name, outcome = chat.SessionID, "deleted"
		case slices.Contains(chat.Matched, messages.UntilPermission):
			code, outcome = max(code, exitPermission), "needs "+draw.Count(chat.PendingPermissions, "permission")
		case ended && chat.LastTurn.StopReason == stopRefusal:
			code, outcome = max(code, exitRuntime), declined
		case ended:
			outcome = ending(chat.LastTurn.Status, chat.LastTurn.ErrorText, chat.LastTurn.Detail)
			if chat.LastTurn.Status == messages.TurnFailed {
				code = max(code, exitRuntime)
			}
		}
		rows = append(rows, []term.Span{term.Bold.Of(chat.Name), draw.State(chat.Status), term.Plain.Of(outcome)})
		if !replies {
			continue
		}
		if !ended {
			a.note(term.Yellow, "%s %s", chat.Name, doing(&chat.Summary))
			continue
		}
		last, err := a.log(ctx, chat.SessionID).Last(1, chat.LastSeq)
		if err != nil {
			return err
		}
		for _, turn := range last {
			chats[i].Reply, chats[i].turnIDs = turn.Reply, []string{turn.TurnID}
			if a.json {
				break
			}
			if len(chats) > 1 {
				a.Out.Println(term.Bold.Of("== " + chat.Name))
			}
			a.printReply(turn)
		}
	}
	switch {
	case a.json:
		err := a.printJSON(map[string]any{"sessions": chats, "resolved": waited.Resolved, "timedOut": false})
		if err != nil {
			return err
		}
	case len(chats) == 0:
		a.hint("no chat is working")
	case !replies:
		a.Out.Fields(rows)
	}
	for i := range chats {
		a.markRead(ctx, &chats[i].Summary, chats[i].turnIDs...)
	}
	if code != 0 {
		return exitWith(code)
	}
	return nil
}
