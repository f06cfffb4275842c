package daemon_test

import (
	"reflect"
	"strings"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// learnSecret reads from the router what signs callers' tokens, since a daemon with no socket gives its agents none.
func (t *tree) learnSecret(next actor.ReceiverFunc) actor.ReceiverFunc {
	return func(ctx actor.ReceiverContext, envelope *actor.MessageEnvelope) {
		if _, meets := envelope.Message.(*mail.Roster); meets && strings.Contains(ctx.Self().Id, messages.RoleRouter) {
			router := reflect.ValueOf(ctx.Actor()).Elem().FieldByName("member").Elem().FieldByName("inner").Elem().Elem()
			t.signer.Store(&mail.Setup{Secret: router.FieldByName("setup").Elem().FieldByName("Secret").Bytes()})
		}
		next(ctx, envelope)
	}
}

// inside is the same tree, through a connection from inside a chat. Faults are still to be set on t.
func (t *tree) inside(name string) *tree {
	var detail messages.Detail
	t.do(messages.GetInfo{SessionID: name}, &detail)
	caller := &messages.CallerSession{SessionID: detail.SessionID, Token: t.signer.Load().CallerToken(detail.SessionID)}
	agent, err := t.daemon.Connect(t.Context(), client.Options{Credentials: messages.Credentials{CallerSession: caller}})
	require.NoError(t, err)
	t.Cleanup(func() { _ = agent.Close() })
	return &tree{T: t.T, Client: agent, root: t.root, daemon: t.daemon}
}
