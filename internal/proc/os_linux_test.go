package proc

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestToolCommandsEndWithTheirKilledAgentOnly(t *testing.T) {
	t.Parallel()
	l, spec := newLauncher(t), shell(detach+stubborn+` & wait`)
	killed, other := launch(t, l, spec), launch(t, l, spec)
	tool, othersTool := readPIDs(t, killed.Stdout(), 1)[0], readPIDs(t, other.Stdout(), 1)[0]

	require.NoError(t, syscall.Kill(killed.PID(), syscall.SIGKILL))
	assert.Equal(t, Exit{Signal: "SIGKILL"}, killed.Wait())
	requireGone(t, tool)
	assert.True(t, isRunning(other.PID()))
	assert.True(t, isRunning(othersTool))
}

func TestToolCommandsEndWithTheirKilledDaemonOnly(t *testing.T) {
	t.Parallel()
	daemon, pids := startDaemon(t, detach+stubborn+` & wait`, 4)
	_, others := startDaemon(t, detach+stubborn+` & wait`, 4)
	require.NoError(t, daemon.Process.Kill())
	requireGoneSoon(t, pids...)
	for _, pid := range others {
		assert.True(t, isRunning(pid))
	}
}

func TestDaemonStartedByAnAgentIsSpared(t *testing.T) {
	// The inner daemon inherits the marker, as one run in the foreground does.
	const script = detach + `env ROLE=daemon "$SELF" 'exec sleep 60' & wait`
	requireSpared := func(t *testing.T, pids []int) {
		killLater(t, pids[0])
		for _, pid := range pids {
			require.True(t, isRunning(pid))
		}
	}
	t.Run("when the agent ends", func(t *testing.T) {
		p := launch(t, newLauncher(t), shell(script))
		inner := readPIDs(t, p.Stdout(), 3)
		p.Stop()
		p.Wait()
		requireSpared(t, inner)
	})
	t.Run("when the daemon is killed", func(t *testing.T) {
		daemon, pids := startDaemon(t, script, 6)
		require.NoError(t, daemon.Process.Kill())
		requireGoneSoon(t, pids[:3]...)
		requireSpared(t, pids[3:])
	})
}

func TestAgentsCostNoThreadAndLeaveNoDescriptor(t *testing.T) {
	const agents = 100
	descriptors, threads := len(list("/proc/self/fd")), len(list("/proc/self/task"))
	l := NewLauncher()
	var running []Process
	for range agents {
		p := launch(t, l, shell("echo $$; exec sleep 60"))
		readPIDs(t, p.Stdout(), 1)
		running = append(running, p)
	}
	assert.Less(t, len(list("/proc/self/task"))-threads, agents/2)

	require.NoError(t, l.Close())
	for _, p := range running {
		assert.Equal(t, Exit{Signal: "SIGTERM"}, p.Wait())
		p.Close()
	}
	assert.LessOrEqual(t, len(list("/proc/self/fd")), descriptors)
}
