package daemon_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/actors/guest"
	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestAConnectionThatMeetsAFailingSupervisorIsClosed(t *testing.T) {
	withTree(t, func(t *tree) {
		once[*mail.Accept](t, "conns", crash)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := t.daemon.Connect(ctx, client.Options{})
		assert.ErrorIs(t, err, client.ErrClosed)
	})
}

func TestEveryRequestToAnEndingGuestGetsOneReply(t *testing.T) {
	for name, arm := range map[string]func(*tree){
		"it panics": func(t *tree) { once[*guest.Ask](t, "guest", crash) },
		"it is stopped": func(t *tree) {
			once[*guest.Ask](t, "guest", func(self *actor.PID) bool { t.root.Stop(self); return false })
		},
		"its conn panics": func(t *tree) { once[*mail.Answer](t, "conn", crash) },
	} {
		t.Run(name, func(t *testing.T) {
			withTree(t, func(t *tree) {
				const requests = 200
				arm(t)
				replies := make(chan *messages.Reply, 2*requests)
				t.root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
					switch msg := ctx.Message().(type) {
					case *actor.Started:
						for range requests {
							ctx.Request(t.daemon.PID, messages.ListChats{})
						}
					case *messages.Reply:
						replies <- msg
					}
				}))
				synctest.Wait()
				require.Nil(t, t.fault.Load(), "the fault was injected")
				assert.Len(t, replies, requests)
			})
		})
	}
}
