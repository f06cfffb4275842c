package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"slices"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/acpmux-actors/acpmux-actors"
	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// tryOut stands in for [client.Dial], with a throwaway daemon on the scripted agent. It makes the chat "fix".
func tryOut(options client.Options) (c *client.Client, stop func()) {
	ctx := context.Background()
	home, err := os.MkdirTemp("", "example")
	check(err)
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	daemon, err := acpmux.Spawn(system.Root, acpmux.Config{Home: home, DefaultHarness: "demo"}, zerolog.Nop())
	check(err)
	c, err = daemon.Connect(ctx, options)
	check(err)
	_, err = c.NewChat(ctx, messages.NewChat{Cwd: home, Options: messages.ChatOptions{Name: "fix"}})
	check(err)
	return c, func() { check(errors.Join(c.Close(), daemon.Stop(ctx), os.RemoveAll(home))) }
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleDial() {
	ctx := context.Background()
	socket, err := client.DefaultSocket()
	check(err)
	c, err := client.Dial(ctx, socket, client.Options{Name: "my-tool"})
	check(err)
	defer c.Close()

	list, err := c.ListChats(ctx, messages.ListChats{})
	check(err)
	for _, chat := range list.Sessions {
		fmt.Println(chat.Name, chat.Status)
	}
}

func ExampleClient_Ask() {
	c, stop := tryOut(client.Options{})
	defer stop()

	answer, err := c.Ask(context.Background(), messages.Prompt{SessionID: "fix", Blocks: messages.Text("SAY All tests pass.")})
	check(err)
	fmt.Println(answer.Text)
	fmt.Println(answer.StopReason, answer.Usage.OutputTokens > 0)
	// Output:
	// All tests pass.
	// end_turn true
}

// The reply comes as events while the turn runs.
func ExampleClient_Prompt() {
	c, stop := tryOut(client.Options{OnEvent: func(event messages.Event) {
		if record, ok := event.(*messages.Record); ok {
			fmt.Print(record.ReplyText())
		}
	}})
	defer stop()

	_, err := c.Prompt(context.Background(), messages.Prompt{SessionID: "fix", Blocks: messages.Text("COUNT 3")})
	check(err)
	// Output: 1 2 3
}

// OnEvent must not wait for a reply, so it hands each request to a goroutine that answers it.
func ExampleClient_RespondPermission() {
	ctx := context.Background()
	asked := make(chan *messages.PermissionPending, 256) // a chat has no more than that at once
	c, stop := tryOut(client.Options{OnEvent: func(event messages.Event) {
		if pending, ok := event.(*messages.PermissionPending); ok {
			asked <- pending
		}
	}})
	defer stop()
	go func() {
		pending := <-asked
		fmt.Println("allowing:", pending.Request.ToolCall.Title)
		options := pending.Request.Options
		once := slices.IndexFunc(options, func(o messages.PermissionOption) bool { return o.Kind == "allow_once" })
		// An error means that another client was first, or that the turn is over.
		_ = c.RespondPermission(ctx, messages.RespondPermission{
			SessionID: pending.SessionID, PermissionID: pending.PermissionID, OptionID: options[once].OptionID,
		})
	}()

	answer, err := c.Ask(ctx, messages.Prompt{SessionID: "fix", Blocks: messages.Text("BASH make THEN SAY Built.")})
	check(err)
	fmt.Println(answer.Text)
	// Output:
	// allowing: make
	// Built.
}
