package rig

import (
	"context"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/internal/journal"
	"github.com/acpmux-actors/acpmux-actors/test/modelserver"
)

const (
	// Patience bounds every wait. Only a failing test waits that long.
	Patience = 90 * time.Second
	// Poll is how often to look at a condition that has no event.
	Poll = 25 * time.Millisecond
)

// Rig is one test's machine.
type Rig struct {
	// Dir holds everything. Home is $ACPMUX_HOME, UserHome is $HOME, and commands and chats run in Work.
	Dir, Home, UserHome, Work string
	Socket                    string
	// Harness is the one that [Client.Create] uses.
	Harness string
	// Env is the whole environment of the commands started from now on.
	Env []string
	// Installed, unless empty, is the program that [Rig.StartDaemon] runs in place of [Binary].
	Installed string
	// Model is what the real Claude Code talks to. It is nil in a demo rig.
	Model *modelserver.Server

	t       testing.TB
	daemon  *Command
	known   journal.Journal[Process]
	release func()
}

// Demo makes a rig whose only agent is the built-in demo, and marks the test as parallel. No daemon runs yet.
func Demo(t *testing.T) *Rig {
	t.Helper()
	t.Parallel()
	return Machine(t)
}

// Machine is [Demo] without t.Parallel: for a benchmark, or a test that runs alone or needs several.
func Machine(t testing.TB) *Rig {
	t.Helper()
	dependOnSources()
	dir, err := os.MkdirTemp("", "t") // t.TempDir is too long for a socket
	require.NoError(t, err)
	dir, err = filepath.EvalSymlinks(dir)
	require.NoError(t, err)
	folder := func(name string) string {
		path := filepath.Join(dir, name)
		require.NoError(t, os.Mkdir(path, 0o700))
		return path
	}
	r := &Rig{Dir: dir, Home: folder("home"), UserHome: folder("user"), Work: folder("work"), Harness: "demo", t: t, release: func() {}}
	r.Socket = filepath.Join(r.Home, "acpmux.sock")
	tmp := folder("tmp")
	r.Env = []string{
		r.marker(), "ACPMUX_HOME=" + r.Home, "HOME=" + r.UserHome, "PATH=" + folder("bin") + ":" + os.Getenv(envBin),
		"TMPDIR=" + tmp, "CLAUDE_CODE_TMPDIR=" + tmp, "XDG_RUNTIME_DIR=" + folder("run"),
		"GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(dir, "race"),
	}
	t.Cleanup(r.tearDown)
	return r
}

// Claude is like [Demo], with the pinned Claude Code on PATH and a model server for it.
// Such a test's name starts with TestClaude. It is skipped until `make test` has installed the agent.
func Claude(t *testing.T) *Rig {
	t.Helper()
	return withClaude(t, pinnedClaude())
}

// ClaudeWithTodos is like [Claude], with the TodoWrite tool in place of the task tools.
func ClaudeWithTodos(t *testing.T) *Rig {
	t.Helper()
	r := Claude(t)
	r.Env = append(r.Env, "CLAUDE_CODE_ENABLE_TODO_TOOLS=1", "CLAUDE_CODE_ENABLE_TASKS=0")
	return r
}

// OldClaude is like [Claude], with the oldest version that is tested.
func OldClaude(t *testing.T) *Rig {
	t.Helper()
	return withClaude(t, npmProgram("old-claude", "claude"))
}

func withClaude(t *testing.T, program string) *Rig {
	t.Helper()
	if _, err := os.Stat(program); err != nil {
		t.Skip("needs the real Claude Code, which `make test` installs")
	}
	var model *modelserver.Server
	t.Cleanup(func() { // after the rig's own, so that the agents stop first
		if model != nil {
			model.Close()
		}
	})
	r := Demo(t)
	model = modelserver.Start()
	require.NoError(t, os.Symlink(program, filepath.Join(r.Dir, "bin", "claude")))
	r.Harness, r.Model = "claude", model
	r.Env = append(r.Env,
		"ANTHROPIC_BASE_URL="+model.URL(), "ANTHROPIC_API_KEY=dummy", "SHELL="+filepath.Join(os.Getenv(envBin), "bash"),
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1",
	)
	return r
}

func (r *Rig) marker() string { return "ACPMUX_RIG=" + r.Dir + "/" }

// Context ends with the test, or after [Patience].
func (r *Rig) Context() context.Context {
	ctx, cancel := context.WithTimeout(r.t.Context(), Patience)
	r.t.Cleanup(cancel)
	return ctx
}

// until is a Context that also ends when done is closed.
func (r *Rig) until(done <-chan struct{}) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(r.t.Context(), Patience)
	go func() {
		defer cancel()
		select {
		case <-done:
		case <-ctx.Done():
		}
	}()
	return ctx, cancel
}

// Configure writes the daemon's config file.
func (r *Rig) Configure(config jsonx.Object) {
	r.t.Helper()
	r.Write(filepath.Join(r.Home, "config.json"), string(jsonx.Must(config)))
}

// Path is the absolute path of a file in Work.
func (r *Rig) Path(name string) string { return filepath.Join(r.Work, name) }

// Write writes a file and returns its path.
func (r *Rig) Write(path, content string) string {
	r.t.Helper()
	require.NoError(r.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Read returns the content of a file.
func (r *Rig) Read(path string) string {
	r.t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(r.t, err)
	return string(data)
}

// StartDaemon runs the daemon, and returns once it serves.
func (r *Rig) StartDaemon() *Command {
	r.t.Helper()
	reader, writer, err := os.Pipe()
	require.NoError(r.t, err)
	defer reader.Close()
	cmd := r.command("daemon", "run", "--ready-fd", "3")
	if r.Installed != "" {
		cmd.Path, cmd.Args[0] = r.Installed, r.Installed
	}
	cmd.ExtraFiles = []*os.File{writer}
	r.daemon = r.start(cmd)
	require.NoError(r.t, writer.Close())
	require.NoError(r.t, reader.SetReadDeadline(time.Now().Add(Patience)))
	line := make([]byte, 4096)
	n, err := reader.Read(line)
	require.NoError(r.t, err, "the daemon did not start: %s", r.daemon.Stderr())
	var ready struct {
		Ready  bool   `json:"ready"`
		PID    int    `json:"pid"`
		Socket string `json:"socket"`
	}
	require.NoError(r.t, jsonx.Unmarshal(line[:n], &ready))
	require.True(r.t, ready.Ready)
	require.Equal(r.t, r.daemon.PID(), ready.PID)
	r.Socket = ready.Socket
	return r.daemon
}

// Up starts the daemon and connects to it.
func (r *Rig) Up() *Client {
	r.t.Helper()
	r.StartDaemon()
	return r.Dial()
}

// Daemon is the one that StartDaemon started last.
func (r *Rig) Daemon() *Command { return r.daemon }

// SignalDaemon signals the daemon and waits for its end.
func (r *Rig) SignalDaemon(signal syscall.Signal) Result {
	r.t.Helper()
	r.Signal(r.daemon.PID(), signal)
	return r.daemon.Wait()
}

// Keepers are the processes that hold the rig's agents.
func (r *Rig) Keepers() []Process { return r.Processes(" keeper " + r.Home) }

// Crash is kill -9 of the daemon and its keepers together, which no agent outlives.
func (r *Rig) Crash() {
	r.t.Helper()
	keepers := r.Keepers()
	r.SignalDaemon(syscall.SIGKILL)
	for _, keeper := range keepers {
		_ = syscall.Kill(keeper.PID, syscall.SIGKILL) // it may have been ending
	}
	r.AssertGone(" keeper " + r.Home)
}

func (r *Rig) tearDown() {
	r.stopDaemon()
	if !r.AssertGone("") {
		for _, p := range r.Processes("") {
			_ = syscall.Kill(p.PID, syscall.SIGKILL)
		}
	}
	races, _ := filepath.Glob(filepath.Join(r.Dir, "race.*"))
	for _, path := range races {
		r.t.Errorf("the binary has a data race:\n%s", r.Read(path))
	}
	var log string
	if r.daemon != nil {
		log = r.daemon.Stderr()
	}
	files, _ := filepath.Glob(filepath.Join(r.Home, "*.log"))
	for _, path := range files {
		log += r.Read(path)
	}
	assert.NotContains(r.t, log, "goroutine ", "the daemon logged a stack")
	if r.t.Failed() {
		r.t.Logf("the daemon's log ends:\n%s", log[max(0, len(log)-4000):])
	}
	r.release()
	assert.NoError(r.t, os.RemoveAll(r.Dir))
}

// stopDaemon stops whichever daemon serves the home, for a command may have started one.
func (r *Rig) stopDaemon() {
	r.Processes("") // note the agents while they still have a parent
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	c, err := client.Dial(ctx, r.Socket, client.Options{})
	if err != nil {
		return
	}
	defer c.Close()
	status, err := c.GetStatus(ctx, messages.GetStatus{})
	if !assert.NoError(r.t, err, "the daemon no longer serves") {
		return
	}
	if _, ok := r.Process(status.PID); ok {
		_ = syscall.Kill(status.PID, syscall.SIGTERM)
	}
	assert.Eventually(r.t, func() bool {
		_, alive := r.Process(status.PID)
		return !alive
	}, Patience, Poll, "the daemon did not stop")
}
