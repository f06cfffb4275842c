package harness

import (
	"testing"
	"testing/synctest"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

func TestAStartWaitsWhileTheKeepersActorIsReplaced(t *testing.T) {
	for name, stopped := range map[string]bool{"and then goes on": false, "unless it is stopped": true} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				system := actor.NewActorSystem()
				setup := &mail.Setup{KeeperCommand: []string{"keeper"}}
				spec := Spec{
					Launch: agent.Launch{Cwd: t.TempDir()}, Harness: messages.Harness{Kind: messages.KindACP, Argv: []string{"agent"}},
					Lane: supervision.NewLane(), Keepers: system.NewLocalPID("ended"),
				}
				var child *actor.PID
				var said []agent.Event
				var orders [][]byte
				system.Root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
					switch msg := ctx.Message().(type) {
					case *actor.Started:
						spec.Seats = ctx.Self()
						child = ctx.Spawn(Props(setup, spec))
					case *mail.Seat:
						ctx.Send(child, &mail.Seated{})
					case *mail.AgentSaid:
						said = append(said, msg.Events...)
					}
				}))
				synctest.Wait()
				require.Empty(t, said)

				if stopped {
					system.Root.Send(child, &mail.Drain{})
				}
				roster := &mail.Roster{Keepers: system.Root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
					if lodge, ok := ctx.Message().(*mail.Lodge); ok {
						orders = append(orders, lodge.Order)
					}
				}))}
				system.Root.Send(child, roster)
				system.Root.Send(child, roster)
				synctest.Wait()
				if stopped {
					assert.Equal(t, []agent.Event{agent.Exited{}}, said)
					assert.Empty(t, orders)
					return
				}
				assert.Empty(t, said)
				require.Len(t, orders, 1)
				assert.Contains(t, string(orders[0]), spec.Launch.Cwd)
			})
		})
	}
}
