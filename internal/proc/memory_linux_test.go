package proc

import (
	"math"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMemoryIsBlamedOnlyForAnotherKillWhileTheKernelKilledForIt(t *testing.T) {
	l := newLauncher(t)
	for _, c := range []struct {
		signal              syscall.Signal
		kernelKilled, blame bool
	}{{syscall.SIGKILL, true, true}, {syscall.SIGKILL, false, false}, {syscall.SIGTERM, true, false}} {
		p := launch(t, l, shell("read never")).(*process)
		p.oomKills = math.MaxInt
		if c.kernelKilled {
			p.oomKills = -1
		}
		l.(*launcher).call(func() {}) // orders that before the exit is handled
		require.NoError(t, syscall.Kill(p.PID(), c.signal))
		assert.Equal(t, c.blame, p.Wait().OutOfMemory, "%+v", c)
	}
}

func TestHurryEndsWhatIgnoresSIGTERM(t *testing.T) {
	l := newLauncher(t)
	p := launch(t, l, shell(`trap '' TERM; setsid sleep 300 & echo $!; wait`))
	stray := readPIDs(t, p.Stdout(), 1)
	l.Hurry()
	p.Stop()
	assert.Equal(t, Exit{Signal: "SIGKILL"}, p.Wait())
	requireGone(t, stray...)
}
