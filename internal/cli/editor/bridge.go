// Package editor is the bridge: a standard ACP v1 agent for an editor, and a client of the daemon.
//
// One goroutine owns all state and writes to the editor itself. An editor that stalls
// therefore stops the reading of the daemon, and what it has yet to see waits in the chat's log.
package editor

import (
	"context"
	"io"
	"time"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// patience outlasts a daemon's shutdown. An editor cannot show a longer wait, so it gets the error.
const patience = 15 * time.Second

// Options say how to reach the daemon and what a new chat is like.
type Options struct {
	// Dial connects to the daemon, and with start launches one if none runs.
	Dial func(ctx context.Context, start bool, onEvent func(messages.Event)) (*client.Client, error)
	Chat messages.ChatOptions
	// Log takes warnings, which an editor shows among the agent's logs.
	Log io.Writer
}

type bridge struct {
	Options
	editor editor
	// promptPrefix opens the id of each of this editor's prompts.
	promptPrefix string
	chats        map[string]*chat
	prompts      []*prompt

	link *follow.Client
}

// Serve speaks to an editor until it leaves or ctx ends. Its chats go on.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	b := &bridge{
		Options: options, editor: editor{out: out}, promptPrefix: uuid.NewString() + "-", chats: map[string]*chat{},
	}
	// A daemon is started only for a request that waits: an idle editor does not undo a shutdown.
	b.link = follow.New(ctx, follow.Options{Dial: options.Dial, OnEvent: b.hear, Patience: patience, Eager: true})
	frames := make(chan frame)
	go readFrames(ctx, in, frames)
	go func() { // apart, since no context interrupts a write
		defer cancel()
		b.run(ctx, frames)
	}()
	<-ctx.Done()
}

// run goes on after the editor has left, until the daemon has all that it sent.
func (b *bridge) run(ctx context.Context, frames <-chan frame) {
	for frames != nil || b.link.Owes() {
		select {
		case f, open := <-frames:
			if open {
				b.receive(&f)
			} else {
				frames = nil
			}
		case work := <-b.link.Work():
			work()
		case <-ctx.Done():
			return
		}
	}
}
