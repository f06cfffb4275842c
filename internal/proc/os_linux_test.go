package proc

import (
	"fmt"
	"os"
	"path/filepath"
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
	const script = `read go; ` + detach + `env ROLE=daemon "$SELF" 'exec sleep 60' & wait`
	requireSpared := func(t *testing.T, pids []int) {
		killLater(t, pids[0])
		for _, pid := range pids {
			require.True(t, isRunning(pid))
		}
	}
	t.Run("when the agent ends", func(t *testing.T) {
		p := launch(t, newLauncher(t), shell(script))
		proceed(t, p)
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
	descriptors, threads := entries(t, "/proc/self/fd"), entries(t, "/proc/self/task")
	l := NewLauncher()
	var running []Process
	for range agents {
		p := launch(t, l, shell("echo $$; exec sleep 60"))
		readPIDs(t, p.Stdout(), 1)
		running = append(running, p)
	}
	assert.Less(t, entries(t, "/proc/self/task")-threads, agents/2)

	require.NoError(t, l.Close())
	for _, p := range running {
		assert.Equal(t, Exit{Signal: "SIGTERM"}, p.Wait())
		p.Close()
	}
	assert.LessOrEqual(t, entries(t, "/proc/self/fd"), descriptors)
}

func entries(t *testing.T, path string) int {
	names, err := list(path)
	require.NoError(t, err)
	return len(names)
}

// hidden has neither its agent's group nor its environment.
const hidden = `read go; ` + detach + `env -i ` + stubborn + ` & wait`

func launchHidden(t *testing.T, l Launcher) (Process, int) {
	p := launch(t, l, shell(hidden))
	proceed(t, p)
	tool := readPIDs(t, p.Stdout(), 1)[0]
	killLater(t, tool)
	return p, tool
}

func TestACommandWithNoEnvironmentEndsWithItsAgentOnly(t *testing.T) {
	t.Parallel()
	l := newLauncher(t)
	p, tool := launchHidden(t, l)
	_, othersTool := launchHidden(t, l)
	p.Stop()
	p.Wait()
	requireGone(t, tool)
	assert.True(t, isRunning(othersTool))
}

func TestACommandWithNoEnvironmentEndsWithItsKilledDaemonOnly(t *testing.T) {
	t.Parallel()
	daemon, pids := startDaemon(t, hidden, 4)
	_, others := startDaemon(t, hidden, 4)
	require.NoError(t, daemon.Process.Kill())
	requireGoneSoon(t, pids...)
	assert.True(t, isRunning(others[3]))
}

// starve leaves this process no descriptor to open, until feed is called.
func starve(t *testing.T) (feed func()) {
	var limit syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max}))
	feed = func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)) }
	t.Cleanup(feed)
	return feed
}

func TestAFailedLookIsNotNothingLeft(t *testing.T) {
	t.Run("descriptors come back", func(t *testing.T) {
		p, tool := launchHidden(t, newLauncher(t))
		feed := starve(t)
		require.NoError(t, syscall.Kill(p.PID(), syscall.SIGKILL))
		p.Wait()
		feed()
		requireGoneSoon(t, tool)
	})
	t.Run("the launcher closes first", func(t *testing.T) {
		l := NewLauncher()
		_, tool := launchHidden(t, l)
		feed := starve(t)
		require.NoError(t, l.Close())
		feed()
		requireGoneSoon(t, tool)
	})
}

func TestTakeOverEndsWhatADeadLauncherLeftAndNothingElse(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	daemon, pids := startDaemon(t, hidden, 4, "LEDGER="+folder)
	_, living := startDaemon(t, hidden, 4, "LEDGER="+folder)
	killLater(t, pids[3])
	require.NoError(t, syscall.Kill(pids[1], syscall.SIGSTOP)) // so that neither sees the other go
	require.NoError(t, daemon.Process.Kill())
	require.NoError(t, syscall.Kill(pids[1], syscall.SIGKILL))
	requireGoneSoon(t, pids[:2]...)
	require.True(t, isRunning(pids[2]) && isRunning(pids[3]))
	// The id of this dead launcher's agent now belongs to another process.
	reused := fmt.Sprintf("%d_%d_earlier_%d_earlier", newSeries(), living[2], living[0])
	require.NoError(t, os.WriteFile(filepath.Join(folder, reused), nil, 0o600))

	l := TakeOver(folder)
	requireGone(t, pids...)
	launch(t, l, shell("exec sleep 60"))
	require.NoError(t, l.Close())
	for _, pid := range living {
		assert.True(t, isRunning(pid))
	}
	assert.Equal(t, 1, entries(t, folder), "only the living launcher's note is left")
}
