package main

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

func TestExactlyTheKilledHarnessesWorkflowsEndAsDisconnected(t *testing.T) {
	const chats = 50
	victims := map[string]string{}
	for i := 0; i < chats; i += 4 {
		victims[chatName(i)] = []string{byStop, byPoison, byPanic}[i%3]
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	system := newSystem()
	var deadLetters atomic.Int64
	system.EventStream.Subscribe(func(event any) {
		if _, ok := event.(*actor.DeadLetterEvent); ok {
			deadLetters.Add(1)
		}
	})
	var log bytes.Buffer
	seen, err := run(ctx, system, zerolog.New(zerolog.SyncWriter(&log)), chats, victims)
	require.NoError(t, err)

	require.Len(t, seen.workflows, chats)
	require.Len(t, seen.failures, len(victims))
	lines := strings.Split(strings.TrimSpace(log.String()), "\n")
	assert.Len(t, lines, len(victims), "one line for each failure")
	for name, state := range seen.workflows {
		how, killed := victims[name]
		if !killed {
			assert.Equal(t, messages.WorkRunning, state, name)
			continue
		}
		assert.Equal(t, messages.WorkDisconnected, state, name)
		require.Len(t, seen.failures[name], 1, name)
		failure := seen.failures[name][0]
		assert.Equal(t, messages.RoleHarness, failure.Role)
		line := lines[slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, failure.Chat) })]
		assert.Contains(t, line, failure.PID.Id)
		if how == byPanic {
			assert.EqualError(t, failure.Cause, "panic: chaos")
			assert.Contains(t, line, "detonator", "the stack")
		} else {
			assert.ErrorIs(t, failure.Cause, supervision.ErrStopped)
		}
	}
	assert.Zero(t, deadLetters.Load())
}
