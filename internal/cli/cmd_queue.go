package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) queueCommand() *cobra.Command {
	cmd := a.command("queue NAME [rm PROMPT | resume]", "List, remove or release the prompts that wait", 1, 3,
		a.onChat(func(ctx context.Context, chat *messages.Detail, args []string) error {
			switch {
			case len(args) == 0:
				return a.listQueue(chat)
			case args[0] == "rm" && len(args) == 2:
				return a.removeQueued(ctx, chat, args[1])
			case args[0] == "resume" && len(args) == 1:
				return a.resumeQueue(ctx, chat)
			}
			return usage("want queue NAME, queue NAME rm PROMPT or queue NAME resume")
		}))
	cmd.Long = cmd.Short + `.

PROMPT is a prompt's id or its place in the list. After a failed turn or a restart,
waiting prompts are held until you resume them.`
	cmd.ValidArgsFunction = a.completeThen(cobra.ShellCompDirectiveDefault, "rm", "resume")
	return cmd
}

func (a *app) listQueue(chat *messages.Detail) error {
	if a.json {
		return a.printJSON(jsonx.Object{"sessionId": chat.SessionID, "name": chat.Name, "queue": chat.Queue, "queuePaused": chat.QueuePaused})
	}
	if len(chat.Queue) == 0 {
		a.hint("nothing is queued in %s", chat.Name)
		return nil
	}
	rows := make([][]term.Span, len(chat.Queue))
	for i, queued := range chat.Queue {
		status := term.Plain.Of("queued")
		if queued.Held {
			status = term.Yellow.Of("held")
		}
		rows[i] = []term.Span{
			term.Dim.Of(strconv.Itoa(i + 1)), term.Dim.Of(a.shortID(queued.PromptID)), status,
			term.Dim.Of(a.when(queued.QueuedAt)), term.Plain.Of(queued.Prompt),
		}
	}
	a.Out.Table([]string{"#", "ID", "STATE", "SENT", "PROMPT"}, rows)
	if chat.QueuePaused {
		a.hint("release the held prompts with: %s queue %s resume", program, chat.Name)
	}
	return nil
}

// queuedID finds a waiting prompt by its id or its place. What matches neither is left to the daemon.
func queuedID(queue []messages.QueuedPrompt, given string) string {
	if queued, ok := pickByID(queue, func(q messages.QueuedPrompt) string { return q.PromptID }, given); ok {
		return queued.PromptID
	}
	if place, err := strconv.Atoi(given); err == nil && place >= 1 && place <= len(queue) {
		return queue[place-1].PromptID
	}
	return given
}

func (a *app) removeQueued(ctx context.Context, chat *messages.Detail, given string) error {
	removed, err := call[messages.QueueRemoved](ctx, a, messages.RemoveQueued{SessionID: chat.SessionID, PromptID: queuedID(chat.Queue, given)})
	if err != nil {
		return err
	}
	if !removed.Removed {
		return fail(exitRuntime, "not_queued", "no prompt %q waits in %s; it may have started", given, chat.Name)
	}
	return a.result(removed, "removed %s", removed.PromptID)
}

func (a *app) resumeQueue(ctx context.Context, chat *messages.Detail) error {
	edited, err := call[messages.QueueEdited](ctx, a, messages.EditQueue{SessionID: chat.SessionID, Op: messages.OpResume})
	if err != nil {
		return err
	}
	if !edited.OK {
		return a.result(edited, "nothing is held in %s", chat.Name)
	}
	return a.result(edited, "resumed the queue of %s", chat.Name)
}
