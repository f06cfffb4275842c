// Command chaos is a host's chaos test, on the public API alone. It runs chats on an agent of its own,
// kills some of their harness actors while workflows run, and prints what became of those workflows.
//
//	go run ./examples/chaos
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/acpmux-actors/acpmux-actors"
	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// The ways to kill an actor.
const (
	byStop   = "stop"
	byPoison = "poison"
	byPanic  = "panic"
)

// bomb makes a harness actor panic.
type bomb struct{}

func detonator(next actor.ReceiverFunc) actor.ReceiverFunc {
	return func(ctx actor.ReceiverContext, envelope *actor.MessageEnvelope) {
		if _, ok := envelope.Message.(bomb); ok && supervision.Identify(ctx).Role == messages.RoleHarness {
			panic("chaos")
		}
		next(ctx, envelope)
	}
}

// report is what a run saw, by the chats' names.
type report struct {
	workflows map[string]string
	failures  map[string][]*supervision.Failure
}

func chatName(i int) string { return fmt.Sprintf("chat-%02d", i) }

// run starts a workflow in each of so many chats, and kills the harness actors of the victims, each in its way.
func run(ctx context.Context, system *actor.ActorSystem, log zerolog.Logger, chats int, victims map[string]string) (*report, error) {
	home, err := os.MkdirTemp("", "chaos")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(home) }()

	failures := make(chan *supervision.Failure, 10*chats)
	defer system.EventStream.Unsubscribe(system.EventStream.Subscribe(func(event any) {
		if failure, ok := event.(*supervision.Failure); ok {
			failures <- failure // this runs in the daemon's own actors, so it must not wait
		}
	}))
	daemon, err := acpmux.Spawn(system.Root, acpmux.Config{
		Home: home, Env: []string{}, Agents: map[string]acpmux.Agent{"auditor": {Run: auditor}}, DefaultHarness: "auditor",
		Middleware: []actor.ReceiverMiddleware{detonator},
	}, log)
	if err != nil {
		return nil, err
	}
	list, err := strike(ctx, system, daemon, home, chats, victims)
	if err := errors.Join(err, daemon.Stop(ctx)); err != nil {
		return nil, err
	}

	seen, names := &report{map[string]string{}, map[string][]*supervision.Failure{}}, map[string]string{}
	for _, workflow := range list {
		seen.workflows[workflow.ChatName], names[workflow.SessionID] = workflow.State, workflow.ChatName
	}
	for len(failures) > 0 {
		failure := <-failures
		seen.failures[names[failure.Chat]] = append(seen.failures[names[failure.Chat]], failure)
	}
	return seen, nil
}

// strike returns the list of workflows once the victims' chats have noticed.
func strike(ctx context.Context, system *actor.ActorSystem, daemon *acpmux.Daemon, cwd string, chats int, victims map[string]string) ([]messages.Workflow, error) {
	changed := make(chan struct{}, 1)
	c, err := daemon.Connect(ctx, client.Options{OnEvent: func(event messages.Event) {
		if _, ok := event.(*messages.WorkflowsChanged); ok && len(changed) == 0 {
			changed <- struct{}{}
		}
	}})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	for i := range chats {
		if _, err := c.NewChat(ctx, messages.NewChat{Cwd: cwd, Options: messages.ChatOptions{Name: chatName(i)}}); err != nil {
			return nil, err
		}
		if _, err := c.Ask(ctx, messages.Prompt{SessionID: chatName(i), Blocks: messages.Text("audit")}); err != nil {
			return nil, err
		}
	}
	for name, how := range victims {
		actors, err := daemon.Actors(ctx, name)
		if err != nil {
			return nil, err
		}
		switch how {
		case byStop:
			system.Root.Stop(actors.Harness)
		case byPoison:
			system.Root.Poison(actors.Harness)
		case byPanic:
			system.Root.Send(actors.Harness, bomb{})
		}
	}
	for {
		list, err := c.ListWorkflows(ctx, messages.ListWorkflows{IncludeEnded: true, Subscribe: true})
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(list.Workflows, func(w messages.Workflow) bool { return victims[w.ChatName] != "" && w.State == messages.WorkRunning }) {
			return list.Workflows, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func newSystem() *actor.ActorSystem {
	return actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
}

func main() {
	const chats = 5
	seen, err := run(context.Background(), newSystem(), zerolog.Nop(), chats, map[string]string{chatName(0): byStop, chatName(2): byPoison, chatName(4): byPanic})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	for i := range chats {
		fmt.Print(chatName(i), ": workflow ", seen.workflows[chatName(i)])
		for _, failure := range seen.failures[chatName(i)] {
			fmt.Printf("; %s failed: %v", failure.Role, failure.Cause)
		}
		fmt.Println()
	}
}
