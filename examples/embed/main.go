// Command embed runs the daemon as the supervised child of a host's actor,
// which makes a chat, prompts it and prints the reply as it streams in.
//
//	go run ./examples/embed [PROMPT]
package main

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	acpmux "github.com/acpmux-actors/acpmux-actors"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// host owns a daemon. If the daemon fails, the host's supervisor strategy restarts it.
type host struct {
	home, prompt string
	out          io.Writer
	done         chan<- error

	daemon  *actor.PID
	failure error
}

// ended follows everything that the daemon sent.
type ended struct{}

func (h *host) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		// The scripted demo agent needs no account. Leave DefaultHarness out to use Claude Code.
		h.daemon = ctx.Spawn(acpmux.Props(acpmux.Config{Home: h.home, DefaultHarness: "demo"}, zerolog.Nop()))
		ctx.Request(h.daemon, &messages.NewChat{Cwd: h.home})
	case *messages.Record:
		_, _ = io.WriteString(h.out, msg.ReplyText())
	case *messages.Reply:
		h.replied(ctx, msg)
	case *actor.Terminated:
		ctx.Send(ctx.Self(), ended{}) // Terminated overtakes the daemon's last messages, and this does not
	case ended:
		h.done <- h.failure
	}
}

func (h *host) replied(ctx actor.Context, reply *messages.Reply) {
	if reply.Err != nil {
		h.failure = reply.Err
	}
	switch result := reply.Result.(type) {
	case *messages.Opened:
		ctx.Request(h.daemon, &messages.Prompt{SessionID: result.SessionID, Blocks: messages.Text(h.prompt)})
	case *messages.ShuttingDown:
	default: // the turn is over, or something was refused
		ctx.Send(h.daemon, &messages.Shutdown{})
	}
}

func run(prompt string, out io.Writer) error {
	home, err := os.MkdirTemp("", "embed")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(home) }()

	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	defer system.Shutdown()
	done := make(chan error, 1)
	system.Root.Spawn(actor.PropsFromProducer(func() actor.Actor { return &host{home: home, prompt: prompt, out: out, done: done} }))
	return <-done
}

func main() {
	prompt := "hello"
	if len(os.Args) > 1 {
		prompt = strings.Join(os.Args[1:], " ")
	}
	if err := run(prompt, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println()
}
