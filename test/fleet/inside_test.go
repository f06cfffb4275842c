package fleet

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

func TestACircleOfWaitsAcrossHostsIsBroken(t *testing.T) {
	a := serve(t, "a")
	b := a.add("b")
	meet(a, b)
	_, inA := a.inside("one")
	_, inB := b.inside("two")
	a.Dial().Find("one").Send("HANG")
	a.lists("one", "b/two")
	b.lists("a/one", "two")

	a.Env, b.Env = append(a.Env, inA...), append(b.Env, inB...)
	a.Start("send", "b/two", "SLEEP 600").AwaitStderr("sleep 600")
	fails(t, b.Run("send", "a/one", "a question"), 1, "b/two waits for one waits for b/two")
}

func TestAnEnvironmentStaysOnItsHost(t *testing.T) {
	a := serve(t, "a")
	b := a.add("b")
	meet(a, b)
	a.Env = append(a.Env, "ANTHROPIC_API_KEY=secret")
	// The other host would refuse an environment from a peer, or warn that it differs.
	assert.Equal(t, rig.Result{Stdout: "b/x\n"}, a.Run("new", "-d", "-m", "demo", "-n", "b/x", "--cwd", b.Work))
}
