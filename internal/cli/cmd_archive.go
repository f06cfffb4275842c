package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) archiveCommand() *cobra.Command {
	cmd := a.command("archive NAME...", "Hide chats from lists, and keep them searchable", 1, many, func(ctx context.Context, args []string) error {
		return a.setArchived(ctx, args, true, "archived")
	})
	cmd.Long = cmd.Short + `.

A chat that works or waits is refused, and an idle agent is stopped. Every command still takes the name.
ls --archived lists them. unarchive brings one back, and so does any new prompt.`
	cmd.ValidArgsFunction = a.completeChats
	return cmd
}

func (a *app) unarchiveCommand() *cobra.Command {
	cmd := a.command("unarchive NAME...", "Bring archived chats back into lists", 1, many, func(ctx context.Context, args []string) error {
		return a.setArchived(ctx, args, false, "unarchived")
	})
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return a.completeFromDaemon(cmd, func(ctx context.Context) []cobra.Completion {
			return a.namesToOffer(ctx, messages.ArchivedOnly, args, prefix)
		})
	}
	return cmd
}

func (a *app) setArchived(ctx context.Context, names []string, archived bool, verb string) (err error) {
	for i := range names {
		if names[i], err = a.chatRef(names[i]); err != nil {
			return err
		}
	}
	var done struct {
		Sessions []messages.Summary `json:"sessions"`
		Failed   failures           `json:"failed,omitempty"`
	}
	interrupted := callAll(ctx, a, names, func(ref *string) messages.Request { return messages.SetArchived{SessionID: *ref, Archived: archived} },
		func(ref *string, chat *messages.Summary, err error) {
			switch {
			case err != nil:
				done.Failed.add(*ref, err)
			case a.json:
				done.Sessions = append(done.Sessions, *chat)
			default:
				a.Out.Println(term.Plain.Of(term.Line(verb + " " + chat.Name)))
			}
		})
	if a.json && len(done.Sessions) > 0 {
		err = a.printJSON(done)
	}
	return cmp.Or(interrupted, done.Failed.sum(a, len(names), verb), err)
}
