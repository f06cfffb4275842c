package harness

import (
	"bufio"
	"context"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// host runs an agent under a chat that takes all it says. stop ends the agent, and gives the events.
func host(t *testing.T, run func(stdin io.Reader, stdout io.Writer)) (stop func() []agent.Event) {
	setup := &mail.Setup{Agents: map[string]mail.Agent{"own": func(_ context.Context, _ string, _ proc.Spec, stdin io.Reader, stdout io.Writer) error {
		run(stdin, stdout)
		return nil
	}}}
	spec := Spec{Launch: agent.Launch{Cwd: t.TempDir()}, Harness: messages.Harness{Kind: messages.KindACP}, HarnessID: "own", Lane: &supervision.Lane{}}
	system, ended := actor.NewActorSystem(), make(chan []agent.Event, 1)
	var child *actor.PID
	var events []agent.Event
	chat := system.Root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
		switch msg := ctx.Message().(type) {
		case *actor.Started:
			spec.Seats = ctx.Self()
			child = ctx.Spawn(Props(setup, spec))
		case *mail.Seat:
			ctx.Send(child, &mail.Seated{})
		case *mail.Drain:
			ctx.Send(child, msg)
		case *mail.AgentSaid:
			events = append(events, msg.Events...)
			if msg.Credit != nil {
				ctx.Send(child, msg.Credit)
			}
			if agent.EndsInExit(msg.Events) {
				ctx.Stop(child)
				ended <- events
			}
		}
	}))
	return func() []agent.Event {
		system.Root.Send(chat, &mail.Drain{})
		defer time.Sleep(2 * time.Second) //nolint:forbidigo // fake time, for the throttle of dead letters
		return <-ended
	}
}

func TestAnAgentThatAsksAndDoesNotReadWaitsUntilItDoes(t *testing.T) {
	const requests = 20_000
	for _, reads := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			var asked, answered atomic.Int64
			listen := make(chan bool)
			stop := host(t, func(stdin io.Reader, stdout io.Writer) {
				go func() {
					for lines, reads := bufio.NewScanner(stdin), <-listen; reads && lines.Scan(); {
						answered.Add(1)
					}
				}()
				for ; asked.Load() < requests; asked.Add(100) {
					_, _ = io.WriteString(stdout, strings.Repeat(`{"jsonrpc":"2.0","id":1,"method":"fs/read_text_file","params":{}}`+"\n", 100))
				}
				<-listen
			})
			synctest.Wait()
			assert.Less(t, asked.Load(), int64(requests/2))

			listen <- reads
			synctest.Wait()
			if reads {
				assert.EqualValues(t, requests+1, answered.Load(), "every answer, after the first request")
			}
			close(listen)
			assert.Len(t, stop(), 1, "it can be stopped, and leaves only its exit")
		})
	}
}

func TestOnlyTheBeginningOfStrayOutputIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stop := host(t, func(_ io.Reader, stdout io.Writer) { _, _ = io.WriteString(stdout, strings.Repeat("text\n", 1000)) })
		synctest.Wait()
		events := stop()
		assert.Len(t, events, 64+1, "64 KiB at 1 KiB a record, and the exit")
		assert.Equal(t, agent.Noise{Text: "text"}, events[0])
	})
}
