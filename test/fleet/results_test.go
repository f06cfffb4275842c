package fleet

import (
	"testing"

	"github.com/stretchr/testify/assert"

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
