package peer

import (
	"bufio"
	"strconv"
	"testing"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestAHostWithoutAlertsIsMirroredAllTheSame(t *testing.T) {
	heard, root := make(chan any, 10), actor.NewActorSystem().Root
	parent := root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
		switch msg := ctx.Message().(type) {
		case *actor.Started:
			ctx.Spawn(actor.PropsFromProducer(func() actor.Actor { return &mirror{view: fleet.View{From: "old"}} }))
		case *mail.Dial, *mail.HostState, *mail.HostWorkflows, *actor.Terminated:
			heard <- msg
		}
	}))
	defer root.Stop(parent)

	host := (<-heard).(*mail.Dial).Stream
	lines := bufio.NewScanner(host)
	for asked := 0; asked < 3 && lines.Scan(); asked++ {
		request := wire.DecodeFrame(lines.Bytes())
		var refusal *messages.Error
		if request.Method == (messages.WatchAlerts{}).Method() {
			refusal = &messages.Error{Code: messages.CodeUnknownMethod}
		}
		_, err := host.Write(wire.AppendReply(nil, jsonx.Raw(strconv.FormatUint(request.ID, 10)), jsonx.Object{}, refusal))
		require.NoError(t, err)
	}
	assert.IsType(t, &mail.HostState{}, <-heard)
	assert.IsType(t, &mail.HostWorkflows{}, <-heard)
}
