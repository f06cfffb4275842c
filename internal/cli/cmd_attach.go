package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/board"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/inline"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui/talk"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (a *app) attachCommand() *cobra.Command {
	var plain bool
	one := a.onChat(func(ctx context.Context, chat *messages.Detail, _ []string) error {
		return a.attach(ctx, chat.SessionID)
	})
	cmd := a.command("attach [NAME]", "See all chats and talk to them, or to one; leaving stops none", 0, 1, func(ctx context.Context, args []string) error {
		if len(args) == 0 {
			return a.attachAll(ctx)
		}
		return one(ctx, args)
	})
	counted := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if plain {
			a.MakePlain()
		}
		if len(args) == 0 && !a.interactive() {
			return fmt.Errorf("missing argument: %s NAME (the view of all chats needs a terminal)", cmd.CommandPath())
		}
		return counted(cmd, args)
	}
	cmd.ValidArgsFunction = a.completeFirstChat
	cmd.Flags().BoolVar(&plain, "plain", false, "only follow, with the output of a pipe")
	return cmd
}

// attachAll hands the terminal to the view of all chats, once there is a daemon.
func (a *app) attachAll(ctx context.Context) error {
	if err := a.connect(ctx); err != nil {
		return err
	}
	a.hangUp()
	return board.Run(ctx, board.Setup{Setup: a.tuiSetup(), StartDaemon: a.startAgain, Path: a.path})
}

// startAgain starts a daemon, unless one has the home already.
func (a *app) startAgain(ctx context.Context) error {
	if a.outlivesItsDaemon() {
		return errors.New("an agent's command starts no daemon")
	}
	state, err := a.launch(ctx, time.Now().Add(launchLimit))
	if err == nil && !state.Ready && state.Detail != detailLocked {
		return unreachable("the daemon did not start: %s", state.Error)
	}
	return err
}

func (a *app) attach(ctx context.Context, id string) error {
	if a.interactive() {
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
