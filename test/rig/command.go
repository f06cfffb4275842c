package rig

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/test/internal/journal"
)

// Command is a run of the binary.
type Command struct {
	rig            *Rig
	cmd            *exec.Cmd
	stdout, stderr output
	done           chan struct{}
}

// Result is how a command ended. Code is -1 after a signal.
type Result struct {
	Code           int
	Stdout, Stderr string
}

type output struct{ journal.Journal[string] }

func (o *output) Write(data []byte) (int, error) {
	o.Add(string(data))
	return len(data), nil
}

func (o *output) String() string { return strings.Join(o.All(), "") }

// Start starts a command.
func (r *Rig) Start(args ...string) *Command {
	r.t.Helper()
	return r.start(r.command(args...))
}

// Run runs a command to its end.
func (r *Rig) Run(args ...string) Result {
	r.t.Helper()
	return r.Start(args...).Wait()
}

// Pipe runs a command with input on its stdin.
func (r *Rig) Pipe(input string, args ...string) Result {
	r.t.Helper()
	return r.StartWithInput(strings.NewReader(input), args...).Wait()
}

// StartWithInput starts a command whose stdin is the caller's choice.
func (r *Rig) StartWithInput(stdin io.Reader, args ...string) *Command {
	r.t.Helper()
	cmd := r.command(args...)
	cmd.Stdin = stdin
	return r.start(cmd)
}

// OK runs a command that must succeed, and returns its stdout.
func (r *Rig) OK(args ...string) string {
	r.t.Helper()
	result := r.Run(args...)
	require.Zero(r.t, result.Code, "%q: %+v", args, result)
	return result.Stdout
}

// JSON runs a command that must succeed with --json, and decodes what it prints.
func JSON[T any](r *Rig, args ...string) T {
	r.t.Helper()
	return Decode[T](r.t, []byte(r.OK(append(args, "--json")...)))
}

// Decode decodes JSON that must fit T.
func Decode[T any](t require.TestingT, data []byte) T {
	var value T
	require.NoError(t, jsonx.Unmarshal(data, &value), "%.500s", data)
	return value
}

func (r *Rig) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.t.Context(), Binary(), args...)
	cmd.Dir, cmd.Env = r.Work, r.Env
	if len(args) > 1 && args[0] == "daemon" && args[1] == "run" {
		cmd.Cancel = nil // tearDown stops it in good order
	}
	return cmd
}

func (r *Rig) start(cmd *exec.Cmd) *Command {
	r.t.Helper()
	c := &Command{rig: r, cmd: cmd, done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &c.stdout, &c.stderr
	require.NoError(r.t, cmd.Start())
	go func() {
		defer close(c.done)
		_ = cmd.Wait() // the exit code tells
	}()
	return c
}

// PID is the command's process id.
func (c *Command) PID() int { return c.cmd.Process.Pid }

// Stderr is what the command has written there so far.
func (c *Command) Stderr() string { return c.stderr.String() }

// Interrupt is Ctrl-C.
func (c *Command) Interrupt() { require.NoError(c.rig.t, c.cmd.Process.Signal(os.Interrupt)) }

// AwaitStdout waits until the command has printed text.
func (c *Command) AwaitStdout(text string) {
	c.rig.t.Helper()
	c.await(&c.stdout, text)
}

// AwaitStderr waits until the command has said text on stderr.
func (c *Command) AwaitStderr(text string) {
	c.rig.t.Helper()
	c.await(&c.stderr, text)
}

func (c *Command) await(o *output, text string) {
	c.rig.t.Helper()
	var seen strings.Builder
	_, ok := o.Await(c.rig.Context(), func(piece string) bool {
		seen.WriteString(piece)
		return strings.Contains(seen.String(), text)
	})
	require.True(c.rig.t, ok, "%q never wrote %q\nstdout: %s\nstderr: %s", c.cmd.Args[1:], text, &c.stdout, &c.stderr)
}

// Wait waits until the command has ended and nothing holds its output open.
func (c *Command) Wait() Result {
	c.rig.t.Helper()
	select {
	case <-c.done:
	case <-time.After(Patience):
		c.rig.t.Fatalf("%q did not end\nstdout: %s\nstderr: %s", c.cmd.Args[1:], &c.stdout, &c.stderr)
	}
	return Result{Code: c.cmd.ProcessState.ExitCode(), Stdout: c.stdout.String(), Stderr: c.stderr.String()}
}
