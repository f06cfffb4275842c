package relay

import (
	"bufio"
	"net"
	"syscall"
	"testing"
	"testing/synctest"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestChatThatFailsAsItIsFollowedAgainLeavesNoGap(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		root, tunnels := actor.NewActorSystem().Root, make(chan net.Conn, 1)
		// It is the relay's conn, and the fleet too.
		parent := root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
			switch msg := ctx.Message().(type) {
			case *actor.Started:
				relay := ctx.Spawn(Props(&mail.Setup{}, fleet.View{From: "far"}, mail.Relayed{}))
				ctx.Send(relay, &mail.Roster{Fleet: ctx.Self()})
				ctx.Send(relay, &Forward{Token: 1, Request: &messages.Attach{SessionID: "x"}})
			case *mail.Dial:
				ctx.Send(msg.From, &mail.Dialed{Stream: msg.Stream})
				tunnels <- msg.Stream
			case *Output:
				ctx.Send(msg.From, &mail.Credit{})
			}
		}))
		defer root.Stop(parent)
		next := func() (net.Conn, jsonx.Raw, *messages.Attach) {
			tunnel := <-tunnels
			line, err := bufio.NewReader(tunnel).ReadBytes('\n')
			require.NoError(t, err)
			in := wire.Decode(line)
			return tunnel, in.ID, in.Request.(*messages.Attach)
		}

		tunnel, id, _ := next()
		attached := messages.Attached{Page: messages.Page{LastSeq: 7}}
		attached.Session.SessionID = "x"
		_, err := tunnel.Write(wire.AppendReply(nil, id, attached, nil))
		require.NoError(t, err)
		require.NoError(t, tunnel.Close())

		later := &messages.Record{SessionID: "x", Seq: 20, Dir: "mux", Kind: "status", Msg: jsonx.Raw("{}")}
		for _, failure := range []*messages.Error{rpcerr.ChatRestarted("it failed"), rpcerr.Storage(syscall.EIO)} {
			tunnel, id, _ = next()
			_, err = tunnel.Write(wire.AppendRecord(wire.AppendReply(nil, id, nil, failure), later))
			require.NoError(t, err)
		}

		_, _, again := next()
		assert.Equal(t, new(int64(7)), again.ReplayAfter)
	})
}

func TestABudgetIsNotSentToAHostThatWouldIgnoreIt(t *testing.T) {
	root, tunnels, replies := actor.NewActorSystem().Root, make(chan net.Conn, 1), make(chan []byte, 1)
	parent := root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
		switch msg := ctx.Message().(type) {
		case *actor.Started:
			relay := ctx.Spawn(Props(&mail.Setup{}, fleet.View{From: "old"}, mail.Relayed{}))
			ctx.Send(relay, &mail.Roster{Fleet: ctx.Self()})
			ctx.Send(relay, &Forward{Token: 1, ID: jsonx.Raw("1"), Request: &messages.NewChat{Options: messages.ChatOptions{BudgetUSD: 5}}})
			ctx.Send(relay, &Forward{Token: 2, Request: &messages.NewChat{Options: messages.ChatOptions{Name: "plain"}}})
		case *mail.Dial:
			ctx.Send(msg.From, &mail.Dialed{Stream: msg.Stream})
			tunnels <- msg.Stream
		case *Output:
			replies <- msg.Lines
		}
	}))
	defer root.Stop(parent)

	assert.Contains(t, string(<-replies), "would ignore budgetUsd")
	first, err := bufio.NewReader(<-tunnels).ReadString('\n')
	require.NoError(t, err)
	assert.Contains(t, first, `"plain"`)
}

func TestAHostThatDoesNotKnowARequestIsOutdated(t *testing.T) {
	root, tunnels, parts := actor.NewActorSystem().Root, make(chan net.Conn, 1), make(chan []Part, 1)
	parent := root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
		switch msg := ctx.Message().(type) {
		case *actor.Started:
			relay := ctx.Spawn(Props(&mail.Setup{}, fleet.View{From: "old"}, mail.Relayed{}))
			ctx.Send(relay, &mail.Roster{Fleet: ctx.Self()})
			ctx.Send(relay, &Forward{Token: 1, Request: &messages.GetAway{}, Part: true})
		case *mail.Dial:
			ctx.Send(msg.From, &mail.Dialed{Stream: msg.Stream})
			tunnels <- msg.Stream
		case *Output:
			parts <- msg.Parts
		}
	}))
	defer root.Stop(parent)

	tunnel := <-tunnels
	line, err := bufio.NewReader(tunnel).ReadBytes('\n')
	require.NoError(t, err)
	_, err = tunnel.Write(wire.AppendReply(nil, wire.Decode(line).ID, nil, &messages.Error{Code: messages.CodeUnknownMethod}))
	require.NoError(t, err)
	assert.Equal(t, []Part{{Token: 1, Host: "old", Err: &messages.Error{Code: messages.CodeUnknownMethod, Message: " on old, which runs an older release"}}}, <-parts)
}
