package router_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/actors/router"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestAWaitOutlastsTheGapBetweenAWorkflowAndItsReport(t *testing.T) {
	for id, news := range map[string]func(messages.Summary) any{
		"here":    func(row messages.Summary) any { return &mail.Published{Summary: row} },
		"b/there": func(row messages.Summary) any { return &mail.HostEvent{Event: &messages.ChatChanged{Session: row}} },
	} {
		synctest.Test(t, func(t *testing.T) {
			root, ended := actor.NewActorSystem().Root, make(chan time.Time, 1)
			list := root.Spawn(router.Props(&mail.Setup{}))
			defer root.Stop(list)
			client := root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
				if answer, ok := ctx.Message().(*mail.Answer); ok && !answer.Interim {
					ended <- time.Now()
				}
			}))
			runs := func(workflows int) {
				root.Send(list, news(messages.Summary{SessionID: id, Name: id, Status: messages.StatusReady, Workflows: workflows}))
			}
			runs(1)
			root.Send(list, &mail.Call{From: client, Request: &messages.Wait{Sessions: []string{id}}})
			runs(0)
			since := time.Now()
			assert.Equal(t, time.Second, (<-ended).Sub(since), id)
		})
	}
}
