package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) allowCommand() *cobra.Command {
	var always bool
	var answers []string
	cmd := a.command("allow NAME [ID]", "Allow what a chat asks for (default: its oldest request)", 1, 2,
		a.answerWith("allowed", func(dialog *ask.Dialog) (response *messages.RespondPermission, err error) {
			switch req := dialog.Request; {
			case dialog.Yes(always) == "":
				return nil, usage("the agent does not offer that answer to: %s", ask.Subject(req))
			case len(req.Questions) == 0 && len(answers) > 0:
				return nil, usage("--answer is for a question, and this is a permission: %s", ask.Subject(req))
			case len(answers) != len(req.Questions):
				return nil, usage("give one --answer for each question: %s", describeQuestions(req.Questions))
			case len(answers) == 0:
				return dialog.Allow(always)
			}
			for _, answer := range answers {
				if response, err = dialog.Answer(answer); err != nil {
					return nil, err
				}
			}
			response.OptionID = dialog.Yes(always)
			return response, nil
		}))
	cmd.Flags().BoolVar(&always, "always", false, "allow it for as long as the chat lasts")
	cmd.Flags().StringArrayVar(&answers, "answer", nil, "answer a question with a choice's number or label, or any `text` (one for each question)")
	return cmd
}

func (a *app) denyCommand() *cobra.Command {
	return a.command("deny NAME [ID]", "Deny what a chat asks for (default: its oldest request)", 1, 2,
		a.answerWith("denied", func(dialog *ask.Dialog) (*messages.RespondPermission, error) { return dialog.Deny(), nil }))
}

func (a *app) answerWith(verb string, choose func(*ask.Dialog) (*messages.RespondPermission, error)) func(context.Context, []string) error {
	return a.onChat(func(ctx context.Context, chat *messages.Detail, args []string) error {
		if len(chat.Pending) == 0 {
			return fail(exitRuntime, "not_pending", "%s has no pending permission; another client may have answered it", chat.Name)
		}
		pending := chat.Pending[0]
		if len(args) > 0 {
			var ok bool
			if pending, ok = pickByID(chat.Pending, func(p messages.PendingPermission) string { return p.PermissionID }, args[0]); !ok {
				return fail(exitRuntime, "not_pending", "%q does not name one pending permission of %s; see %s pending", args[0], chat.Name, program)
			}
		}
		answer, err := choose(&ask.Dialog{PendingPermission: pending})
		if err != nil {
			return err
		}
		first, err := a.respond(ctx, chat.SessionID, answer)
		if err != nil {
			return err
		}
		if !first {
			return fail(exitRuntime, "not_pending", "too late: another client answered first")
		}
		if len(answer.Answers) > 0 {
			verb = "answered"
		}
		return a.result(answer, "%s: %s", verb, ask.Subject(pending.Request))
	})
}
