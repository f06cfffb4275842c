package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestTwoAgentsThatAnswerEachOtherAreHeldUntilThePersonHasLooked(t *testing.T) {
	r := rig.Claude(t)
	r.Configure(jsonx.Object{"loopMessages": 4, "permissionPolicy": "approve-all"})
	c := r.Up()
	ping, pong := c.Named("ping"), c.Named("pong")
	script := r.Path("answer.sh")
	r.Write(script, `case $ACPMUX_SESSION_NAME in ping) to=pong;; *) to=ping;; esac
acpmux-actors send $to --no-wait --no-steer "BASH sh answer.sh"`)
	events := r.Start("events", "--since", "1h")

	ping.Send("BASH sh answer.sh")
	events.AwaitStdout("is in a loop")
	ping.Until(messages.UntilReady)
	pong.Until(messages.UntilReady)
	assert.Equal(t, []int{3, 2}, []int{ping.Info().TurnCount, pong.Info().TurnCount}, "the person's prompt, and four answers")
	assert.Equal(t, messages.HeldForLoop, pong.Info().HeldFor)
	assert.True(t, r.Model.Saw("do not send it again"), "its sender is told")
	assert.Contains(t, r.OK("ls"), "loop, 1 held")
	assert.Contains(t, r.OK("show", "pong"), "4 times in a row")
	away := rig.JSON[messages.Away](r, "away")
	require.Len(t, away.Waiting, 1)
	assert.Equal(t, messages.AlertLoop, away.Waiting[0].Event)

	r.OK("session", "stop", "ping")
	r.OK("queue", "pong", "resume")
	ping.Await(record.KindMessagesHeld, messages.HeldForStop)
	assert.Equal(t, messages.StatusClosed, ping.Info().Status)

	r.Write(script, "echo enough")
	r.OK("send", "ping", "SAY back")
	ping.Until(messages.UntilReady)
	assert.Equal(t, 5, ping.Info().TurnCount, "the message that waited follows the person's")
	events.Interrupt()
	assert.Equal(t, 1, strings.Count(events.Wait().Stdout, "is in a loop"))
}
