package proc

import (
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPipesEnvironmentAndStatus(t *testing.T) {
	spec := shell(`read line; echo "$line $A"; pwd -P >&2; exit 3`)
	spec.Env = append(spec.Env, "A=first", "A=last")
	spec.Dir, _ = filepath.EvalSymlinks(t.TempDir())
	p := launch(t, newLauncher(t), spec)
	_, err := io.WriteString(p.Stdin(), "hello\n")
	require.NoError(t, err)

	assert.Equal(t, "hello last\n", readAll(t, p.Stdout()))
	assert.Equal(t, spec.Dir+"\n", readAll(t, p.Stderr()))
	assert.Equal(t, Exit{Code: new(3)}, p.Wait())
	_, err = io.WriteString(p.Stdin(), "late\n")
	assert.Error(t, err)
}

func TestLookup(t *testing.T) {
	l, dir := newLauncher(t), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "agent"), []byte("#!/bin/sh\necho found\n"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "plain"), nil, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "junk"), []byte{0, 1, 2}, 0o700))

	for _, spec := range []Spec{
		{Argv: []string{"agent"}, Env: []string{"PATH=/nowhere", "PATH=/nowhere:" + dir}},
		{Argv: []string{"./agent"}, Dir: dir},
	} {
		assert.Equal(t, "found\n", readAll(t, launch(t, l, spec).Stdout()))
	}
	for name, c := range map[string]struct {
		spec Spec
		want error
	}{
		"only on the daemon's PATH": {Spec{Argv: []string{"sh"}, Env: []string{"PATH=" + dir}}, exec.ErrNotFound},
		"relative PATH entry":       {Spec{Argv: []string{"agent"}, Env: []string{"PATH=.:"}, Dir: dir}, exec.ErrNotFound},
		"missing path":              {Spec{Argv: []string{dir + "/gone"}}, exec.ErrNotFound},
		"not executable":            {Spec{Argv: []string{dir + "/plain"}}, fs.ErrPermission},
		"not a program":             {Spec{Argv: []string{dir + "/junk"}}, syscall.ENOEXEC},
		"missing directory":         {Spec{Argv: []string{dir + "/agent"}, Dir: dir + "/gone"}, fs.ErrNotExist},
	} {
		_, err := l.Launch(c.spec)
		assert.ErrorIs(t, err, c.want, name)
	}
	_, err := l.Launch(Spec{})
	assert.ErrorContains(t, err, "empty")
}

func TestMarkerIsNewForEachLaunch(t *testing.T) {
	l, spec := newLauncher(t), shell("env | grep ^"+markerPrefix)
	spec.Env = append(spec.Env, markerPrefix+"inherited")
	first, second := readAll(t, launch(t, l, spec).Stdout()), readAll(t, launch(t, l, spec).Stdout())
	assert.NotEqual(t, first, second)
	assert.NotContains(t, first, "inherited")

	env := []string{"A=1", strings.TrimSpace(first), "B=2"}
	assert.Equal(t, []string{"A=1", "B=2"}, WithoutMarker(env))
	assert.Contains(t, env[1], markerPrefix)
}

func TestStop(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		frozen bool
		want   string
	}{
		"obedient":            {"echo $$; exec sleep 60", false, "SIGTERM"},
		"obedient and frozen": {"echo $$; exec sleep 60", true, "SIGTERM"},
		"stubborn and frozen": {"exec " + stubborn, true, "SIGKILL"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := launch(t, newLauncher(t), shell(c.script))
			require.Equal(t, []int{p.PID()}, readPIDs(t, p.Stdout(), 1))
			if c.frozen {
				require.NoError(t, syscall.Kill(p.PID(), syscall.SIGSTOP))
			}
			p.Stop()
			p.Stop()
			assert.Equal(t, Exit{Signal: c.want}, p.Wait())
			p.Stop()
		})
	}
}

func TestAgentBehindAWrapperGetsToCleanUp(t *testing.T) {
	p := launch(t, newLauncher(t), shell(`sh -c 'trap "sleep 0.1; echo clean; exit" TERM; echo $$; while :; do sleep 0.05; done'; true`))
	readPIDs(t, p.Stdout(), 1)
	p.Stop()
	p.Wait()
	assert.Equal(t, "clean\n", readAll(t, p.Stdout()))
}

func TestSlowReaderGetsTheTailThoughADescendantHoldsThePipe(t *testing.T) {
	p := launch(t, newLauncher(t), shell(`read go; `+escape+`sh -c 'echo $$ >&2; exec sleep 60' & read go; head -c 15000 /dev/zero`))
	proceed(t, p)
	holder := readPIDs(t, p.Stderr(), 1)[0]
	killLater(t, holder)
	proceed(t, p)

	require.Equal(t, Exit{Code: new(0)}, p.Wait())
	assert.Len(t, readAll(t, p.Stdout()), 15000)
	assert.Empty(t, readAll(t, p.Stderr()))
	assert.True(t, isRunning(holder), "a process without proof of descent is left alone")
}

func TestChattyDescendantCannotPutOffEOF(t *testing.T) {
	p := launch(t, newLauncher(t), shell(`read go; `+escape+`sh -c 'echo $$ >&2; exec yes' & read go`))
	proceed(t, p)
	killLater(t, readPIDs(t, p.Stderr(), 1)[0])
	proceed(t, p)
	p.Wait()
	assert.Less(t, len(readAll(t, p.Stdout())), 2*MaxTail)
}

func TestOutputLargerThanThePipeArrivesWhole(t *testing.T) {
	p := launch(t, newLauncher(t), shell("head -c 5000000 /dev/zero"))
	assert.Len(t, readAll(t, p.Stdout()), 5_000_000)
}

func TestCloseUnblocksReadersAndWriters(t *testing.T) {
	p := launch(t, newLauncher(t), shell("exec sleep 60"))
	errs := make(chan error)
	go func() { _, err := p.Stdin().Write(make([]byte, 4*MaxTail)); errs <- err }()
	go func() { _, err := io.ReadAll(p.Stdout()); errs <- err }()
	p.Close()
	assert.ErrorIs(t, <-errs, os.ErrClosed)
	assert.ErrorIs(t, <-errs, os.ErrClosed)
}

func TestOrphansEndWithTheChat(t *testing.T) {
	t.Parallel()
	p := launch(t, newLauncher(t), shell(`(`+stubborn+` & wait) & wait`))
	child := readPIDs(t, p.Stdout(), 1)[0]
	p.Stop()
	assert.Equal(t, Exit{Signal: "SIGTERM"}, p.Wait())
	requireGone(t, p.PID(), child)
}

func TestOrphansEndWithAKilledDaemon(t *testing.T) {
	t.Parallel()
	// Without an environment, only its group gives the child away.
	daemon, pids := startDaemon(t, `(env -i `+stubborn+` & wait) & wait`, 4)
	require.NoError(t, syscall.Kill(-daemon.Process.Pid, syscall.SIGKILL))
	requireGoneSoon(t, pids...)
}

func TestWatchdogIsLazyAndReplaced(t *testing.T) {
	l := newLauncher(t)
	require.Zero(t, watchdogPID(l))
	p := launch(t, l, shell("exec env -i sleep 60"))
	first := watchdogPID(l)
	require.NoError(t, syscall.Kill(first, syscall.SIGKILL))
	require.Eventually(t, func() bool { pid := watchdogPID(l); return pid != 0 && pid != first }, patience, tick)
	require.True(t, isRunning(p.PID()))

	// The replacement knows the agent: to it, a closed pipe is a dead daemon.
	inner := l.(*launcher)
	inner.call(func() { closeAll(inner.watchdog.pipe) })
	assert.Equal(t, Exit{Signal: "SIGTERM"}, p.Wait())
}

func TestCloseEndsEverythingThatRacesIt(t *testing.T) {
	l := NewLauncher()
	pids := make(chan int, 22)
	pids <- launch(t, l, shell("exec sleep 60")).PID()
	pids <- watchdogPID(l)
	var racers sync.WaitGroup
	for i := range 20 {
		racers.Go(func() {
			if i%10 == 9 {
				assert.NoError(t, l.Close())
			}
			if p, err := l.Launch(shell("exec sleep 60")); err != nil {
				assert.ErrorIs(t, err, ErrClosed)
			} else {
				pids <- p.PID()
				p.Close()
			}
		})
	}
	racers.Wait()
	close(pids)
	for pid := range pids {
		requireGone(t, pid)
	}
	_, err := l.Launch(shell("true"))
	assert.ErrorIs(t, err, ErrClosed)
}

func BenchmarkStopAThousand(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		l := NewLauncher()
		for range 1000 {
			p, err := l.Launch(shell("exec sleep 600"))
			require.NoError(b, err)
			p.Close()
		}
		b.StartTimer()
		require.NoError(b, l.Close())
	}
}

func TestAPanicInTheLauncherReachesItsOwnerAndEndsItsProcesses(t *testing.T) {
	l, heard := NewLauncher(), make(chan any, 1)
	l.ReportTo(func(failed any) { heard <- failed })
	p := launch(t, l, shell("exec sleep 60"))
	l.(*launcher).call(func() { panic("bad stat") })

	assert.EqualError(t, (<-heard).(error), "bad stat")
	assert.Equal(t, Exit{Signal: "SIGTERM"}, p.Wait())
	assert.NoError(t, l.Close())
	_, err := l.Launch(shell("true"))
	assert.ErrorIs(t, err, ErrClosed)
}
