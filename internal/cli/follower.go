package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// follower is the loop of a command that stays with a chat.
type follower struct {
	*app
	view  *view
	asker *asker
	// handle gets each event. An error ends the loop.
	handle func(context.Context, messages.Event) error
}

// until handles events and the person's answers until something is done.
func (f *follower) until(ctx context.Context, done func() bool) error {
	pulse := f.newPulse()
	defer pulse.stop()
	defer f.asker.hush()
	for {
		for len(f.link.backlog) > 0 {
			event := f.link.backlog[0]
			f.link.backlog = f.link.backlog[1:]
			if err := f.handle(ctx, event); err != nil {
				return err
			}
			if _, isRecord := event.(*messages.Record); isRecord {
				pulse.since = time.Now()
			}
		}
		if err := f.Out.WriteError(); err != nil {
			return err
		}
		if done() {
			return nil
		}
		f.asker.ask()
		select {
		case work := <-f.link.Work():
			work()
		case line, ok := <-f.asker.typed:
			if err := f.asker.entered(ctx, line, ok); err != nil {
				return err
			}
		case <-pulse.ticks:
			if len(f.asker.waiting) == 0 && f.view.activity != "" {
				pulse.show(f.view.activity)
			} else {
				f.Rest()
			}
		case <-ctx.Done():
			f.eraseInterrupt(ctx)
			return ctx.Err()
		}
	}
}

// retracted owns up to a piece of the reply that was printed, and cannot be taken back.
func (f *follower) retracted(taken transcript.Retracted) {
	if taken.ReplyBytes > 0 {
		f.Out.EndLine()
		f.note(term.Yellow, "the reply broke off: the agent has dropped the piece above")
	}
}

// following is how a command's hold on a chat's records stands.
type following struct {
	// attached is the chat as it was when the command first caught up, and ended why it is followed no more.
	attached *messages.Attached
	ended    error
}

func (a *app) followRecords(attach messages.Attach) *following {
	f := &following{}
	a.link.Records(attach, func(attached *messages.Attached, err error) {
		f.attached = cmp.Or(f.attached, attached)
		if !errors.Is(err, follow.ErrAway) {
			f.ended = err
		}
	})
	return f
}

// toTheEnd follows until the person leaves, which is no failure.
func (f *follower) toTheEnd(ctx context.Context, chat *following) error {
	err := f.until(ctx, func() bool { return chat.ended != nil })
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return cmp.Or(err, chat.ended)
}

func purged(event messages.Event, id string) error {
	if change, ok := event.(*messages.ChatChanged); ok && change.SessionID == id && change.Kind == "purged" {
		return fail(exitNoSession, "purged", "the chat was deleted")
	}
	return nil
}
