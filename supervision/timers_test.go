package supervision_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/supervision"
)

func TestTimers(t *testing.T) {
	for name, c := range map[string]struct {
		act func(actor.Context, *supervision.Timers)
		due []string
	}{
		"each is due once": {func(actor.Context, *supervision.Timers) {}, []string{"a 1s", "b 2s"}},
		"set again":        {func(ctx actor.Context, t *supervision.Timers) { t.Set(ctx, "a", 3*time.Second) }, []string{"b 2s", "a 3s"}},
		"cleared":          {func(_ actor.Context, t *supervision.Timers) { t.Clear("a") }, []string{"b 2s"}},
		"stopped":          {func(_ actor.Context, t *supervision.Timers) { t.Stop() }, nil},
		"cleared with its message in the mailbox": {func(_ actor.Context, t *supervision.Timers) {
			time.Sleep(1500 * time.Millisecond) //nolint:forbidigo // inside a synctest bubble
			t.Clear("a")
		}, []string{"b 2s"}},
		"set again with its message in the mailbox": {func(ctx actor.Context, t *supervision.Timers) {
			time.Sleep(1500 * time.Millisecond) //nolint:forbidigo // inside a synctest bubble
			t.Set(ctx, "a", time.Second)
		}, []string{"b 2s", "a 2.5s"}},
	} {
		t.Run(name, func(t *testing.T) {
			onStage(t, func(t *testing.T, s *stage) {
				var timers supervision.Timers
				var due []string
				start := time.Now()
				pid := s.root.Spawn(s.props(func(ctx actor.Context) {
					if timeout, ok := ctx.Message().(*supervision.Timeout); ok && timers.Due(timeout) {
						due = append(due, fmt.Sprint(timeout.Key, " ", time.Since(start)))
						assert.False(t, timers.Due(timeout))
					}
				}))
				s.in(pid, func(ctx actor.Context) {
					timers.Set(ctx, "a", time.Second)
					timers.Set(ctx, "b", 2*time.Second)
					assert.True(t, timers.Running("a"))
					c.act(ctx, &timers)
				})
				pass(time.Minute)

				assert.Equal(t, c.due, due)
				assert.False(t, timers.Running("a") || timers.Running("b"))
			})
		})
	}
}

func TestLateTimeoutsAndDownsStayOutOfTheLog(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		pid, _ := s.listener()
		s.in(pid, func(ctx actor.Context) {
			new(supervision.Timers).Set(ctx, "a", time.Second)
			ctx.Stop(pid)
		})
		s.logged.Reset()
		s.root.Send(pid, &supervision.Down{})
		pass(time.Minute)
		assert.Empty(t, s.logged.String())

		s.root.Send(pid, "any other")
		assert.Contains(t, s.logged.String(), "DeadLetter")
	})
}
