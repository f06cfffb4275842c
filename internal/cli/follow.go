package cli

import (
	"context"
	"time"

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

// until handles events and the person's answers until done is closed.
func (f *follower) until(ctx context.Context, done <-chan struct{}) error {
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
		f.asker.ask()
		select {
		case event := <-f.link.events:
			f.link.backlog = append(f.link.backlog, event)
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
		case <-done:
			return nil
		case <-ctx.Done():
			f.eraseInterrupt(ctx)
			return ctx.Err()
		}
	}
}
