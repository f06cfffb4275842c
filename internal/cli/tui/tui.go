// Package tui is the interactive chat of attach. Finished rows go to the terminal's own scrollback;
// what still changes, and the composer, are redrawn below them. One goroutine owns all state.
package tui

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// frameGap bounds how often a flood of rows is drawn, and spinGap paces the sign of life.
	frameGap = 25 * time.Millisecond
	spinGap  = 100 * time.Millisecond
)

// ErrDeleted ends [Run] when the chat is gone.
var ErrDeleted = errors.New("the chat was deleted")

// Setup is what a chat needs of its command.
type Setup struct {
	SessionID string
	Out       *term.Stream
	Keyboard  *term.Keyboard
	// Dial connects to a running daemon under a client's name.
	Dial func(ctx context.Context, name string, onEvent func(messages.Event)) (*client.Client, error)
	// Attachment reads a file for a prompt.
	Attachment func(ctx context.Context, path string) (messages.Block, error)
}

type chat struct {
	Setup
	ctx   context.Context //nolint:containedctx // it lives for one call
	leave context.CancelCauseFunc

	link *follow.Client
	// online is set while the rows are current.
	online bool
	outbox []*unsent
	// doubted is the last prompt that was given back although it may have arrived.
	doubted *messages.Prompt
	detail  messages.Detail
	// refreshing is set while the detail is asked for, and stale if it changed again meanwhile.
	refreshing, stale bool
	rows              ledger
	// bellDue is set if the next frame rings the bell.
	bellDue bool

	composer
	asking
	screen  *term.Screen
	restore func()
}

// Run shows the chat until the person leaves, which does not stop it.
func Run(ctx context.Context, setup Setup) error {
	ctx, leave := context.WithCancelCause(ctx)
	defer leave(nil)
	c := &chat{Setup: setup, ctx: ctx, leave: leave, rows: ledger{printed: map[int64]string{}}}
	if err := c.takeTerminal(); err != nil {
		return err
	}
	defer c.giveTerminalBack()
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	defer signal.Stop(resized)
	c.connect()
	defer c.link.Close()

	var frame, spin <-chan time.Time
	for keys := c.Keyboard.Keys(); c.Out.WriteError() == nil; {
		select {
		case key, open := <-keys:
			if !open {
				return nil
			}
			c.link.Look(c.SessionID, key.Name != term.Blur)
			if key.Name != term.Focus && key.Name != term.Blur {
				c.press(key)
			}
		case work := <-c.link.Work():
			work()
		case <-resized:
		case <-spin:
		case <-frame:
			frame, spin = nil, nil
			switch d := &c.detail; {
			case d.WaitsFor != "", d.Limit != nil: // its words change with the clock
				spin = time.After(time.Second)
			case d.Turn != nil, len(d.Pending) > 0:
				spin = time.After(spinGap)
			}
			c.draw()
			continue
		case <-ctx.Done():
			if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		}
		if frame == nil {
			frame = time.After(frameGap)
		}
	}
	return c.Out.WriteError()
}

func (c *chat) takeTerminal() (err error) {
	if c.restore, err = c.Keyboard.Raw(); err == nil {
		c.screen = c.Out.Screen()
	}
	return err
}

// giveTerminalBack leaves on the screen what has been said, and what was typed but never arrived.
func (c *chat) giveTerminalBack() {
	finished := c.rows.flush(c.pen(), func(int) bool { return true })
	for _, prompt := range c.outbox {
		finished = append(finished, term.Wrap(c.pen().Width, term.Yellow.Of("perhaps not sent: "+textOf(prompt.Blocks)))...)
	}
	c.screen.Draw(finished, nil, term.Cursor{})
	c.screen.Close()
	c.restore()
}
