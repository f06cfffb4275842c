package proc

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
)

const (
	patience = 5 * time.Second
	tick     = 10 * time.Millisecond

	// stubborn prints its id, then ignores SIGTERM and the end of its input.
	stubborn = `sh -c 'trap "" TERM; echo $$; exec sleep 60'`
	// detach runs the rest of a command in a session of its own.
	detach = `ROLE=detach "$SELF" `
	// escape is detach with no mark left at all.
	escape = `ROLE=escape "$SELF" env -i `
)

// TestMain lets the test binary play other programs.
func TestMain(m *testing.M) {
	switch role := os.Getenv("ROLE"); role {
	case "escape":
		Unmark(os.Getpid())
		fallthrough
	case "detach":
		_, err := syscall.Setsid()
		must(err)
		must(os.Unsetenv("ROLE"))
		path, err := exec.LookPath(os.Args[1])
		must(err)
		must(syscall.Exec(path, os.Args[1:], os.Environ()))
	case "daemon":
		playDaemon(os.Args[1])
	case "replace":
		becomeCat()
	default:
		goleak.VerifyTestMain(m)
	}
}

// becomeCat prints a line and is replaced by cat. Like the daemon, it has a second listener for the stop signals.
func becomeCat() {
	path, err := exec.LookPath("cat")
	must(err)
	stops := make(chan os.Signal, 1)
	signal.Notify(make(chan os.Signal, 1), StopSignals()...)
	signal.Notify(stops, StopSignals()...)
	fmt.Println()
	must(Replace([]string{path}, nil, stops))
}

// playDaemon launches script and prints its own id, the watchdog's, the agent's, and then the agent's output.
func playDaemon(script string) {
	signal.Ignore(syscall.SIGPIPE)
	l := TakeOver(os.Getenv("LEDGER"))
	p, err := l.Launch(shell(script))
	must(err)
	_, _ = io.WriteString(p.Stdin(), "go\n")
	fmt.Printf("%d\n%d\n%d\n", os.Getpid(), watchdogPID(l), p.PID())
	_, _ = io.Copy(os.Stdout, p.Stdout())
	os.Exit(0)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func self() string {
	path, err := os.Executable()
	must(err)
	return path
}

func shell(script string) Spec {
	return Spec{Argv: []string{"sh", "-c", script}, Env: []string{"PATH=" + os.Getenv("PATH"), "SELF=" + self()}}
}

func newLauncher(t testing.TB) Launcher {
	l := NewLauncher()
	t.Cleanup(func() { require.NoError(t, l.Close()) })
	return l
}

func launch(t testing.TB, l Launcher, spec Spec) Process {
	p, err := l.Launch(spec)
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return p
}

func watchdogPID(from Launcher) (pid int) {
	l := from.(*launcher)
	l.call(func() {
		if l.watchdog.shell != nil {
			pid = l.watchdog.shell.Pid
		}
	})
	return pid
}

func readPIDs(t *testing.T, r io.Reader, n int) (pids []int) {
	lines := bufio.NewScanner(r)
	for range n {
		require.True(t, lines.Scan(), "output ended after %v", pids)
		pid, err := strconv.Atoi(lines.Text())
		require.NoError(t, err)
		pids = append(pids, pid)
	}
	return pids
}

// proceed lets a script past a "read go".
func proceed(t *testing.T, p Process) {
	_, err := io.WriteString(p.Stdin(), "go\n")
	require.NoError(t, err)
}

func readAll(t *testing.T, r io.Reader) string {
	data, err := io.ReadAll(r)
	require.NoError(t, err)
	return string(data)
}

func requireGone(t *testing.T, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		require.False(t, isRunning(pid), "process %d of %v still runs", pid, pids)
	}
}

func requireGoneSoon(t *testing.T, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		require.Eventually(t, func() bool { return !isRunning(pid) }, patience, tick, "process %d of %v still runs", pid, pids)
	}
}

// killLater ends a process that the launcher is right to leave alone.
func killLater(t *testing.T, pid int) {
	handle, err := os.FindProcess(pid)
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = handle.Kill(), handle.Release() })
}

// startDaemon runs playDaemon and returns it with the first n ids it prints.
func startDaemon(t *testing.T, script string, n int, env ...string) (*exec.Cmd, []int) {
	cmd := exec.Command(self(), script)
	cmd.Env = append([]string{"ROLE=daemon", "PATH=" + os.Getenv("PATH")}, env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return cmd, readPIDs(t, stdout, n)
}
