package fleet

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

func TestAResultReachesALeadOnAnotherHost(t *testing.T) {
	a := serve(t, "a")
	b := a.add("b")
	meet(a, b)
	_, inside := a.inside("lead")
	lead, outside := a.Dial().Follow("lead"), a.Env
	a.Env = append(a.Env, inside...)
	assert.Equal(t, "printed\n", a.OK("run", "-m", "demo", "-n", "b/h", "--cwd", b.Work, "SAY printed"))
	lead.Await(record.KindSteerRead)
	a.OK("send", "--no-wait", "b/h", "SAY sent")
	lead.Await(record.KindTurnResult)
	a.Env = outside
	assert.Contains(t, a.OK("show", "lead"), "╭ from b/h, result\n│ printed\n\n╭ from b/h, result\n│ sent\n")
	assert.Equal(t, 1, lead.Info().TurnCount)
}

func TestALoopBetweenHostsIsHeld(t *testing.T) {
	a := serve(t, "a")
	b := a.add("b")
	meet(a, b)
	hosts, inside := []*host{a, b}, map[*host][]string{}
	for _, h := range hosts {
		_, inside[h] = h.inside("talker")
		h.Configure(jsonx.Object{"loopMessages": 3})
	}
	for i := range 4 {
		from, to := hosts[i%2], hosts[1-i%2]
		sent := from.runIn(inside[from], "send", "--no-wait", to.name+"/talker", "SAY and you")
		require.Zero(t, sent.Code, sent.Stderr)
		assert.Equal(t, i == 3, strings.Contains(sent.Stderr, "held"), "message %d: %s", i+1, sent.Stderr)
		to.OK("wait", "talker")
	}
}
