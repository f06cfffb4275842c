package main

import (
	"strings"
	"testing"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestHostPrintsTheReply(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run("SAY good morning", &out))
	assert.Equal(t, "good morning", out.String())
}

func TestHostFinishesAfterTheMailThatTerminatedOvertook(t *testing.T) {
	done := make(chan error, 1)
	h := &host{done: done}
	system := actor.NewActorSystem()
	defer system.Shutdown()
	system.Root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
		if _, starting := ctx.Message().(*actor.Started); !starting {
			h.Receive(ctx)
			return
		}
		// Both wait in the mailbox when this returns.
		ctx.Send(ctx.Self(), &messages.Reply{Result: &messages.ShuttingDown{}, Err: &messages.Error{Message: "last words"}})
		ctx.Watch(system.NewLocalPID("gone"))
	}))
	assert.ErrorContains(t, <-done, "last words")
}

func TestHostReportsARefusal(t *testing.T) {
	assert.ErrorContains(t, run(" ", &strings.Builder{}), "the prompt is empty")
}
