// Package git runs the user's own git. Its calls wait for a process, so no actor makes them.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
)

const (
	// maxOutput bounds what Run collects, and maxComplaint what an error repeats.
	maxOutput    = 64 << 20
	maxComplaint = 4 << 10
	// grace is the time that git gets to remove its locks, and that its children get to let go of its pipes.
	grace = 2 * time.Second
)

// The causes that callers tell apart.
var (
	ErrNoGit        = errors.New("git is not installed, or not on the chat's PATH")
	ErrNoFolder     = errors.New("the folder is gone")
	ErrNoRepository = errors.New("not in a git repository")
	ErrNoCommit     = errors.New("the repository has no commit yet")
	ErrTooMuch      = fmt.Errorf("git printed more than %d MiB", maxOutput>>20)
)

// Error is a run of git that failed.
type Error struct {
	Command string
	// Code is the exit status, or -1 after a signal.
	Code int
	// Said is the start of its standard error.
	Said string
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s: %s", e.Command, cmp.Or(e.Said, fmt.Sprint("exit status ", e.Code)))
}

// Exited reports whether err is that of a git that ended with the given status.
func Exited(err error, code int) bool {
	failed, ok := errors.AsType[*Error](err)
	return ok && failed.Code == code
}

// Repo is a folder in which git is run, and how. Its methods return changed copies.
type Repo struct {
	dir          string
	env, options []string
	input        string
	finishes     bool
	thorough     bool
	locks        []*os.File
	// aside is the folder that takes new objects in the repository's place, if one does.
	aside string
}

// At runs git in a folder, with a chat's environment. Paths are literal, messages are in English,
// no lock is taken that can be done without, and nothing asks at a terminal or starts a process that stays.
func At(dir string, env []string) Repo {
	return Repo{dir: dir, env: slices.DeleteFunc(proc.WithoutMarker(env), redirects)}.
		WithEnv("GIT_OPTIONAL_LOCKS=0", "GIT_LITERAL_PATHSPECS=1", "GIT_TERMINAL_PROMPT=0", "LANGUAGE=en").
		WithConfig("core.fsmonitor=", "gc.auto=0", "maintenance.auto=false", "color.ui=false")
}

// redirects is true of what a daemon inherits if a git hook starts it, and of what changes the meaning of arguments.
func redirects(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains([]string{
		"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
		"GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_DIFF_OPTS",
	}, name)
}

// In moves to another folder.
func (r Repo) In(dir string) Repo {
	r.dir = dir
	return r
}

// WithEnv adds entries of the form NAME=VALUE to the environment.
func (r Repo) WithEnv(entries ...string) Repo {
	r.env = slices.Concat(r.env, entries)
	return r
}

// WithConfig overrides settings, each given as KEY=VALUE.
func (r Repo) WithConfig(settings ...string) Repo {
	for _, setting := range settings {
		r.options = append(slices.Clip(r.options), "-c", setting)
	}
	return r
}

// WithInput sets the standard input.
func (r Repo) WithInput(input string) Repo {
	r.input = input
	return r
}

// Finishing is for a step that must not be left half done: once git has started, it outlasts its context and this process.
func (r Repo) Finishing() Repo {
	r.finishes = true
	return r
}

// Holding hands git a locked file, so that the lock lasts until git has ended, even if this process does not.
func (r Repo) Holding(lock *os.File) Repo {
	r.locks = append(slices.Clip(r.locks), lock)
	return r
}

// Offline does not fetch what a partial clone lacks, since the repository names the program that would.
func (r Repo) Offline() Repo { return r.WithEnv("GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=") }

// Run returns what git printed, also if it failed.
func (r Repo) Run(ctx context.Context, args ...string) (string, error) {
	var printed strings.Builder
	err := r.Stream(ctx, func(output io.Reader) error {
		if n, err := io.Copy(&printed, io.LimitReader(output, maxOutput+1)); err != nil || n <= maxOutput {
			return err
		}
		return ErrTooMuch
	}, args...)
	return printed.String(), err
}

// Line is Run without the final newline.
func (r Repo) Line(ctx context.Context, args ...string) (string, error) {
	printed, err := r.Run(ctx, args...)
	return strings.TrimSuffix(printed, "\n"), err
}

// List is Run for a command with -z, and returns the entries.
func (r Repo) List(ctx context.Context, args ...string) ([]string, error) {
	printed, err := r.Run(ctx, args...)
	entries := strings.Split(printed, "\x00")
	return entries[:len(entries)-1], err
}

// A parent's death is told to git alone, and a filter that git leaves holds both ends of its own pipe, so it would stay.
// The commands that run filters therefore get a shell above them, which passes a stop on to the whole group.
var runFilters = []string{"read-tree", "update-index", "diff-files", "status"}

const passOnStop = `trap 'trap "" TERM; kill 0; wait; exit 143' TERM; exec 9<&0; "$@" <&9 9<&- & wait $!`

// Stream hands git's output to read as it comes. If read fails, git is stopped and that is the error.
func (r Repo) Stream(ctx context.Context, read func(output io.Reader) error, args ...string) error {
	program, err := proc.FindProgram(proc.Spec{Argv: []string{"git"}, Env: r.env, Dir: r.dir})
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return ErrNoGit
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w: %s", ErrNoFolder, r.dir)
	case err != nil || ctx.Err() != nil:
		return cmp.Or(err, context.Cause(ctx))
	}
	if r.finishes {
		ctx = context.WithoutCancel(ctx)
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	var said complaint
	output, printer := io.Pipe()
	defer output.Close()
	argv := slices.Concat([]string{program}, r.options, args)
	underShell := !r.finishes && slices.Contains(runFilters, args[0])
	if underShell {
		argv = append([]string{"/bin/sh", "-c", passOnStop, "acpmux-git"}, argv...)
	}
	git := exec.CommandContext(ctx, argv[0], argv[1:]...)
	git.Dir, git.Env, git.Stdout, git.Stderr, git.WaitDelay = r.dir, r.env, printer, &said, grace
	git.ExtraFiles = r.locks
	if r.input != "" {
		git.Stdin = strings.NewReader(r.input)
	}
	// With a session of its own it has no terminal, and its hooks and filters are stopped with it.
	git.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	git.Cancel = func() error {
		if underShell { // a second signal could cut git's tidying short
			return git.Process.Signal(syscall.SIGTERM)
		}
		return syscall.Kill(-git.Process.Pid, syscall.SIGTERM)
	}
	if !r.finishes {
		endWithParent(git.SysProcAttr)
	}
	running := routine.Start(func() {
		defer printer.Close()
		err = git.Run()
	})
	if failure := read(output); failure != nil {
		stop(failure)
	}
	_, _ = io.Copy(io.Discard, output) // a pipe in memory does not fail
	routine.Wait(running)

	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return &Error{Command: args[0], Code: exit.ExitCode(), Said: string(bytes.TrimSpace(said))}
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil // git succeeded, and a hook left something running
	}
	return err
}

// complaint keeps the start of what is written to it.
type complaint []byte

func (c *complaint) Write(p []byte) (int, error) {
	*c = append(*c, p[:min(len(p), maxComplaint-len(*c))]...)
	return len(p), nil
}
