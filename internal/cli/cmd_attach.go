package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/inline"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/talk"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) attachCommand() *cobra.Command {
	var plain bool
	cmd := a.command("attach NAME", "Follow a chat and talk to it; leaving does not stop it", 1, 1,
		a.onChat(func(ctx context.Context, chat *messages.Detail, _ []string) error {
			if plain {
				a.MakePlain()
			}
			return a.attach(ctx, chat.SessionID)
		}))
	cmd.Flags().BoolVar(&plain, "plain", false, "only follow, with the output of a pipe")
	return cmd
}

func (a *app) attach(ctx context.Context, id string) error {
	if keyboard := term.NewKeyboard(a.stdin); keyboard != nil && a.Out.IsTerminal() && !a.json && !keyboard.InBackground() {
		return a.interact(ctx, id)
	}
	a.link.HearList() // which says when the chat is deleted
	followed := a.followRecords(messages.Attach{
		SessionID: id, EventStream: true,
		Paging: messages.Paging{Kinds: []string{"transcript", record.KindQueuePaused, record.KindQueueUpdated, record.KindRenamed, record.KindActivity}},
	})
	if err := a.await(ctx, "waiting", func() bool { return followed.attached != nil || followed.ended != nil }); err != nil {
		return err
	}
	attached := followed.attached
	if attached == nil {
		return followed.ended
	}
	chat := attached.Session
	t := &feed{id: id}
	t.follower = follower{app: a, view: a.newView(a.Out), asker: a.newAsker(chat.Summary), handle: t.event}
	a.hint("%s (%s in %s). Ctrl-C leaves it running. Prompt it with: %s send %[1]s \"…\"", chat.Name, chat.Harness, a.path(chat.Cwd), program)
	if attached.HasMore {
		a.hint("earlier turns: %s history %s", program, chat.Name)
	}
	for i := range attached.Events {
		t.draw(&attached.Events[i])
	}
	for _, pending := range chat.Pending {
		t.asker.add(pending)
	}
	return t.toTheEnd(ctx, followed)
}

// interact hands the terminal to a chat, which makes its own connections.
func (a *app) interact(ctx context.Context, id string) error {
	a.hangUp()
	err := inline.Run(ctx, a.tuiSetup(), id)
	if errors.Is(err, talk.ErrDeleted) {
		return fail(exitNoSession, "purged", "%v", err)
	}
	return err
}
