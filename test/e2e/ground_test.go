package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// wipe deletes a folder in which a daemon may be making a file just then.
func wipe(dir string) error {
	for {
		if err := os.RemoveAll(dir); !errors.Is(err, syscall.ENOTEMPTY) {
			return err
		}
	}
}

func TestADaemonWhoseHomeIsGoneStopsWithItsAgents(t *testing.T) {
	for name, c := range map[string]struct {
		lose func(home string) error
		// stays says that something is at the home's path afterwards.
		stays bool
	}{
		"deleted":      {lose: wipe},
		"moved":        {lose: func(home string) error { return os.Rename(home, home+".old") }},
		"parent moved": {lose: func(home string) error { return os.Rename(filepath.Dir(home), filepath.Dir(home)+".old") }},
		"emptied":      {func(home string) error { return wipe(filepath.Join(home, "chats")) }, true},
		"made anew": {func(home string) error {
			if err := wipe(home); err != nil {
				return err
			}
			return os.MkdirAll(filepath.Join(home, "chats"), 0o700)
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.Demo(t)
			home := r.Path("parent/home")
			r.Env = append(r.Env, "ACPMUX_HOME="+home, "ACPMUX_SOCKET="+r.Path("s"))
			chat := r.Up().Named("one")
			chat.Say("SAY hi")

			require.NoError(t, c.lose(home))
			result := r.Daemon().Wait()
			assert.Equal(t, 1, result.Code)
			assert.Contains(t, result.Stderr, "was deleted or moved")
			r.AssertGone("")
			assert.NoFileExists(t, r.Socket)
			if !c.stays {
				assert.NoDirExists(t, home)
			}
			assert.Equal(t, "hi\n", r.OK("run", "-m", "demo", "SAY hi"))
		})
	}
}

func TestAQuietDaemonDoesNotMakeItsHomeAnewToLogItsEnd(t *testing.T) {
	r := rig.Demo(t)
	daemon := r.Start("daemon", "run", "--log-level", "error")
	require.Eventually(t, func() bool { return r.Run("daemon", "status").Code == 0 }, rig.Patience, rig.Poll)
	require.NoError(t, wipe(r.Home))
	assert.Equal(t, 1, daemon.Wait().Code)
	assert.NoDirExists(t, r.Home)
}

func TestADaemonWhoseSocketIsGoneListensAgain(t *testing.T) {
	for name, lost := range map[string][]string{
		"alone":         {"acpmux.sock"},
		"with the lock": {"daemon.lock", "run", "acpmux.sock"},
	} {
		t.Run(name, func(t *testing.T) {
			r := rig.Demo(t)
			chat := r.Up().Named("one")
			lose := func() {
				for _, name := range lost {
					require.NoError(t, wipe(filepath.Join(r.Home, name)))
				}
			}
			lose()
			assert.Equal(t, r.Daemon().PID(), rig.JSON[messages.DaemonStatus](r, "daemon", "start").PID)
			assert.Equal(t, "hi", chat.Say("SAY hi"), "open connections stay")

			lose()
			assert.Contains(t, r.OK("daemon", "shutdown"), "stopped the daemon")
			assert.Zero(t, r.Daemon().Wait().Code)
			assert.NoFileExists(t, r.Socket)
		})
	}
}

func TestASocketElsewhereIsStillFoundAfterItsNoteIsDeleted(t *testing.T) {
	r := rig.Demo(t)
	env := r.Env
	r.Env = append(r.Env, "ACPMUX_SOCKET="+r.Path("s"))
	r.StartDaemon()
	r.Env = env
	require.NoError(t, os.Remove(filepath.Join(r.Home, "run", "socket")))
	assert.Equal(t, r.Daemon().PID(), rig.JSON[messages.DaemonStatus](r, "daemon", "status").PID)
}

func TestShutdownDoesNotTakeADaemonOutOfReachForNone(t *testing.T) {
	r := rig.Demo(t)
	r.StartDaemon()
	r.Env = append(r.Env, "ACPMUX_SOCKET="+r.Path("wrong"))
	result := r.Run("daemon", "shutdown")
	assert.Equal(t, 1, result.Code)
	assert.Contains(t, result.Stderr, "a daemon holds")
}

func TestTheOwnerCanSeeAndStopAFullDaemon(t *testing.T) {
	r := rig.Demo(t)
	r.Configure(jsonx.Object{"maxConnections": 1})
	c := r.Up()
	assert.Contains(t, r.Run("ls").Stderr, "maxConnections")
	const room = 16
	for range 2 * room { // they stay, and still keep nobody out
		r.Wire().Call("_acpmux/status", `{}`)
	}
	awaitStatus(t, c, func(s *messages.DaemonStatus) bool { return s.Connections <= 1+room })
	assert.Equal(t, r.Daemon().PID(), rig.JSON[messages.DaemonStatus](r, "daemon", "status").PID)
	assert.Regexp(t, `daemon\s+pid \d+ at`, r.Run("doctor").Stdout)
	assert.Contains(t, r.OK("daemon", "shutdown"), "stopped the daemon")
	assert.Zero(t, r.Daemon().Wait().Code)
}

func TestTimeAsleepIsNotHeldAgainstAStartingAgent(t *testing.T) {
	const limit = 6 * time.Second
	r := rig.Demo(t)
	c := r.Up()
	gate := r.Path("gate")
	require.NoError(t, syscall.Mkfifo(gate, 0o600))
	demo := rig.Ask[messages.HarnessList](c, messages.ListHarnesses{}).Harnesses["demo"]
	demo.Argv = append([]string{"sh", "-c", `cat "$0"; exec "$@"`, gate}, demo.Argv...)
	r.Configure(jsonx.Object{"harnesses": jsonx.Object{"demo": demo}, "agentStartTimeoutMs": limit.Milliseconds()})
	run := r.Start("run", "-m", "demo", "SAY hi")
	r.AwaitProcess("cat " + gate)

	r.Signal(r.Daemon().PID(), syscall.SIGSTOP)
	<-time.After(limit + time.Second) // the fault itself
	r.Signal(r.Daemon().PID(), syscall.SIGCONT)
	r.OK("daemon", "status") // its timers have had their turn
	require.NotEmpty(t, r.Processes("cat "+gate), "the agent was given up")
	r.Write(gate, "")
	assert.Equal(t, rig.Result{Stdout: "hi\n"}, run.Wait())
}
