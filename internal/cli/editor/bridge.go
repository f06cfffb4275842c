// Package editor is the bridge: a standard ACP v1 agent for an editor, and a client of the daemon.
//
// One goroutine owns all state and writes to the editor itself. An editor that stalls
// therefore stops the reading of the daemon, and what it has yet to see waits in the chat's log.
package editor

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Options say how to reach the daemon and what a new chat is like.
type Options struct {
	// Dial connects to the daemon, and with start launches one if none runs.
	Dial func(ctx context.Context, start bool, onEvent func(messages.Event)) (*client.Client, error)
	Chat messages.ChatOptions
}

type bridge struct {
	Options
	editor editor
	// promptPrefix opens the id of each of this editor's prompts.
	promptPrefix string
	chats        map[string]*chat
	prompts      []*prompt

	link    *link
	dialing bool
	retry   <-chan time.Time
	// Calls wait in unsent for a link to take them, and in sent for their answers.
	unsent, sent []*call

	// events is unbuffered, so an answer is seen only after the events that came before it.
	events chan messages.Event
	// news carries what other goroutines have learnt.
	news chan func()
}

// Serve speaks to an editor until it leaves or ctx ends. Its chats go on.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	b := &bridge{
		Options: options, editor: editor{out: out}, promptPrefix: uuid.NewString() + "-", chats: map[string]*chat{},
		events: make(chan messages.Event), news: make(chan func()),
	}
	frames := make(chan frame)
	go readFrames(ctx, in, frames)
	go func() { // apart, since no context interrupts a write
		defer cancel()
		b.run(ctx, frames)
	}()
	<-ctx.Done()
}

func (b *bridge) run(ctx context.Context, frames <-chan frame) {
	for frames != nil || b.owesDaemon() {
		b.keepConnected(ctx)
		var outbox chan<- outgoing
		var next outgoing
		if b.link != nil && len(b.unsent) > 0 {
			outbox, next = b.link.outbox, outgoing{b.unsent[0], b.unsent[0].request}
		}
		select {
		case f, open := <-frames:
			if open {
				b.receive(&f)
			} else {
				frames = nil
			}
		case outbox <- next:
			b.sent, b.unsent = append(b.sent, next.call), slices.Delete(b.unsent, 0, 1)
		case event := <-b.events:
			b.hear(event)
		case apply := <-b.news:
			apply()
		case <-b.retry:
			b.retry = nil
			b.rejoin()
		case <-ctx.Done():
			return
		}
	}
}

// owesDaemon reports whether leaving now could lose something that the editor sent.
func (b *bridge) owesDaemon() bool {
	return len(b.unsent) > 0 || slices.ContainsFunc(b.sent, func(c *call) bool { return !c.accepted })
}

// post has the bridge's own goroutine run apply.
func (b *bridge) post(ctx context.Context, apply func()) {
	select {
	case b.news <- apply:
	case <-ctx.Done():
	}
}
