package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/shell"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) withdrawCommand() *cobra.Command {
	cmd := a.command("withdraw NAME [ITEM]", "Take back an unread steer and print its text", 1, 2,
		a.onChat(func(ctx context.Context, chat *messages.Detail, args []string) error {
			var id string
			switch {
			case len(args) > 0:
				id = itemID(chat, args[0])
			case len(chat.Steers) > 0:
				id = chat.Steers[len(chat.Steers)-1].PromptID
			default:
				return fail(exitRuntime, "no_steer", "%s has no unread steer", chat.Name)
			}
			taken, err := a.withdraw(ctx, chat, id)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(taken)
			}
			for _, block := range taken.Prompt {
				if block.Type == "text" {
					a.Out.Print(term.Plain.Of(block.Text))
					a.Out.EndLine()
				} else {
					a.note(term.Dim, "also taken back: %s", transcript.AttachmentName(&block))
				}
			}
			return nil
		}))
	cmd.Long = cmd.Short + `.

ITEM is an id, or a place that queue lists, such as s1. The default is the latest.
The exit code is 0 only if the model never saw it:
1 if it was read or cannot be taken back, and 3 if the agent has not said yet.`
	cmd.ValidArgsFunction = a.completeSecond(func(_ context.Context, chat *messages.Detail) []cobra.Completion {
		return offerItems(waitingItems(chat)[:len(chat.Steers)])
	})
	return cmd
}

// withdraw succeeds only if the steer was taken back.
func (a *app) withdraw(ctx context.Context, chat *messages.Detail, id string) (*messages.QueueEdited, error) {
	taken, err := call[messages.QueueEdited](ctx, a, messages.EditQueue{SessionID: chat.SessionID, Op: messages.OpWithdraw, PromptID: id})
	switch {
	case err != nil || taken.OK:
		return taken, err
	case taken.Pending:
		unknown := fail(exitTimeout, "withdraw_pending",
			"the agent has not answered, so the steer may yet be withdrawn or read; see: %s history %s", program, chat.Name)
		unknown.PromptID = id
		return nil, unknown
	}
	refusal := explain(a.whyKept(ctx, chat.SessionID, id))
	refusal.PromptID = id
	return nil, refusal
}

// whyKept finds out what became of a steer that was not given back.
func (a *app) whyKept(ctx context.Context, chatID, id string) error {
	chat, err := a.chat(ctx, chatID)
	switch {
	case err != nil:
		return err
	case isUnread(chat, id):
		return fail(exitRuntime, "steer_kept", "the agent did not give the steer back, and will read it")
	case isQueued(chat, id):
		return fail(exitRuntime, "not_a_steer", "that prompt is in the queue; remove it with: %s queue %s rm %s", program, chat.Name, shell.Word(id))
	}
	why := fail(exitRuntime, "no_steer", "%s has no unread steer %q", chat.Name, id)
	err = a.log(ctx, chatID).Records(0, []string{record.KindSteerRead, record.KindSteerWithdrawn}, func(rec *messages.Record) bool {
		switch {
		case !namesID(id, jsonx.Lenient[record.SteerEnd](rec.Msg).PromptID):
		case rec.Kind == record.KindSteerRead:
			why = fail(exitRuntime, "steer_read", "too late: the agent has read the steer")
		default:
			why = fail(exitRuntime, "steer_withdrawn", "the steer was already taken back")
		}
		return true
	})
	if err != nil {
		return err
	}
	return why
}
