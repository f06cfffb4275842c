package supervision_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// stage is a real actor system in a synctest bubble, whose own log goes where the guard's does.
type stage struct {
	root   *actor.RootContext
	log    zerolog.Logger
	logged bytes.Buffer
}

// call is run by the actor that receives it.
type call func(actor.Context)

func onStage(t *testing.T, test func(*testing.T, *stage)) {
	synctest.Test(t, func(t *testing.T) {
		s := &stage{}
		s.log = zerolog.New(zerolog.SyncWriter(&s.logged))
		s.root = actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
			return slog.New(zerolog.NewSlogHandler(s.log))
		})).Root
		defer pass(2 * time.Second) // the dead letter throttle would outlive the bubble
		test(t, s)
	})
}

// pass moves the bubble's clock, and lets every actor finish its mail.
func pass(d time.Duration) {
	time.Sleep(d) //nolint:forbidigo // inside a synctest bubble
	synctest.Wait()
}

func (s *stage) props(receive actor.ReceiveFunc) *actor.Props {
	return supervision.Props(s.log, func() actor.Actor {
		return actor.ReceiveFunc(func(ctx actor.Context) {
			if run, ok := ctx.Message().(call); ok {
				run(ctx)
			} else {
				receive(ctx)
			}
		})
	})
}

func (s *stage) in(pid *actor.PID, run call) {
	s.root.Send(pid, run)
	synctest.Wait()
}

// listener spawns an actor that keeps all but its lifecycle messages.
func (s *stage) listener() (*actor.PID, *[]any) {
	var heard []any
	return s.root.Spawn(s.props(func(ctx actor.Context) {
		switch ctx.Message().(type) {
		case *actor.Started, *actor.Stopping, *actor.Stopped:
		default:
			heard = append(heard, ctx.Message())
		}
	})), &heard
}

func (s *stage) child(parent *actor.PID, receive actor.ReceiveFunc) (child *actor.PID) {
	s.in(parent, func(ctx actor.Context) { child = ctx.Spawn(s.props(receive)) })
	return child
}

func ignore(actor.Context) {}

func TestDownFollowsTheLastMessageAndGivesTheCause(t *testing.T) {
	for name, c := range map[string]struct {
		end   call
		cause string
	}{
		"stop":  {func(ctx actor.Context) { ctx.Stop(ctx.Self()) }, "<nil>"},
		"panic": {func(actor.Context) { panic("boom") }, "panic: boom"},
	} {
		t.Run(name, func(t *testing.T) {
			onStage(t, func(t *testing.T, s *stage) {
				parent, heard := s.listener()
				child := s.child(parent, ignore)
				// A busy parent has the whole backlog in its mailbox when Terminated comes.
				release := make(chan struct{})
				s.in(parent, func(actor.Context) { <-release })
				s.in(child, func(ctx actor.Context) {
					for i := range 100 {
						ctx.Send(parent, i)
					}
					c.end(ctx)
				})
				close(release)
				synctest.Wait()

				require.Len(t, *heard, 101)
				for i := range 100 {
					require.Equal(t, i, (*heard)[i])
				}
				down := (*heard)[100].(*supervision.Down)
				assert.True(t, child.Equal(down.Who))
				assert.Equal(t, c.cause, fmt.Sprint(down.Cause))
			})
		})
	}
}

func TestAFailedChildIsNotRestartedAndItsSiblingGoesOn(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		parent, heard := s.listener()
		var life []string
		failing := s.child(parent, func(ctx actor.Context) { life = append(life, fmt.Sprintf("%T", ctx.Message())) })
		sibling := s.child(parent, ignore)

		s.in(failing, func(actor.Context) { panic("boom") })
		s.in(sibling, func(ctx actor.Context) {
			supervision.Mailer(ctx)(call(func(ctx actor.Context) { ctx.Send(parent, "alive") }))
		})

		assert.Equal(t, []string{"*actor.Started", "*actor.Stopping", "*actor.Stopped"}, life)
		require.Len(t, *heard, 2)
		assert.Equal(t, "alive", (*heard)[1])
	})
}

func TestAWatchedActorGivesDown(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		watcher, heard := s.listener()
		other, _ := s.listener()
		s.in(watcher, func(ctx actor.Context) { ctx.Watch(other) })
		s.root.Stop(other)
		synctest.Wait()

		require.Len(t, *heard, 1)
		down := (*heard)[0].(*supervision.Down)
		assert.True(t, other.Equal(down.Who))
		assert.NoError(t, down.Cause)
	})
}

func TestAPanicIsLoggedWithItsStackAndWithoutTheMessage(t *testing.T) {
	type prompt struct{ Text string }
	onStage(t, func(t *testing.T, s *stage) {
		parent, _ := s.listener()
		child := s.child(parent, func(ctx actor.Context) {
			if _, ok := ctx.Message().(*prompt); ok {
				panic("boom")
			}
		})
		s.root.Send(child, &prompt{"my secret"})
		synctest.Wait()

		log := s.logged.String()
		assert.Contains(t, log, `"panic":"boom"`)
		assert.Contains(t, log, `"handling":"*supervision_test.prompt"`)
		assert.Contains(t, log, "guard_test.go")
		assert.NotContains(t, log, "my secret")
	})
}

func TestAPanicInAnyLifecycleMessageEndsInOneDown(t *testing.T) {
	for _, during := range []string{"*actor.Started", "*actor.Stopping", "*actor.Stopped"} {
		t.Run(during, func(t *testing.T) {
			onStage(t, func(t *testing.T, s *stage) {
				parent, heard := s.listener()
				s.root.Stop(s.child(parent, func(ctx actor.Context) {
					if fmt.Sprintf("%T", ctx.Message()) == during {
						panic("boom")
					}
				}))
				synctest.Wait()

				require.Len(t, *heard, 1)
				assert.IsType(t, &supervision.Down{}, (*heard)[0])
				assert.Contains(t, s.logged.String(), "actor panicked")
			})
		})
	}
}

func TestAStoppingActorTakesNoWork(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		parent, heard := s.listener()
		release := make(chan struct{})
		s.in(s.child(parent, ignore), func(actor.Context) { <-release })
		s.root.Stop(parent)
		synctest.Wait()
		s.root.Send(parent, "work")
		synctest.Wait()
		close(release)
		synctest.Wait()

		require.Len(t, *heard, 1)
		assert.IsType(t, &actor.Terminated{}, (*heard)[0])
	})
}

func TestAPanicInAGoroutineFailsTheActorThatStartedIt(t *testing.T) {
	onStage(t, func(t *testing.T, s *stage) {
		parent, heard := s.listener()
		var child *actor.PID
		s.in(parent, func(ctx actor.Context) { child = ctx.Spawn(s.props(func(actor.Context) {})) })
		s.in(child, func(ctx actor.Context) {
			routine.Go(supervision.Mailer(ctx), func() { routine.Wait(routine.Start(func() {}), routine.Start(parseBadly)) })
		})

		require.Len(t, *heard, 1)
		down := (*heard)[0].(*supervision.Down)
		assert.True(t, down.Who.Equal(child))
		assert.EqualError(t, down.Cause, "panic: bad input")
		assert.Contains(t, s.logged.String(), "parseBadly", "the stack is that of the goroutine")
	})
}

func parseBadly() { panic("bad input") }
