// Package proc starts agent processes and sees to it that none of them, and
// nothing they started, outlives its chat or the daemon.
//
// Each agent leads a process group of its own. On Linux it also carries a
// mark, which identifies descendants that left the group.
package proc

import (
	"errors"
	"io"
	"syscall"
	"time"
)

// stopGrace is the time between SIGTERM and SIGKILL.
const stopGrace = 2 * time.Second

// ErrClosed is returned by Launch after Close.
var ErrClosed = errors.New("the launcher is closed")

// Spec says what to run.
type Spec struct {
	// Argv is the command. Argv[0] is looked up in Env's PATH, or from Dir if it has a slash.
	Argv []string
	// Env is the whole environment. The last entry for a name wins.
	Env []string
	// Dir is the working directory, by default the daemon's.
	Dir string
}

// Exit says how a process ended.
type Exit struct {
	// Code is the exit status, or nil after a signal.
	Code *int
	// Signal is a name such as "SIGKILL", or empty.
	Signal string
	// OutOfMemory is set after a SIGKILL that was not ours, if the kernel has killed for memory while the process ran.
	OutOfMemory bool
}

// Launcher starts processes. It is safe for concurrent use.
type Launcher interface {
	// Launch starts a process. The error for a missing program wraps exec.ErrNotFound.
	Launch(Spec) (Process, error)
	// ReportTo names who hears of a panic in the launcher. That closes it, and leaves its processes to the watchdog.
	ReportTo(owner func(any))
	// Hurry cuts every grace short from now on: what is being stopped gets SIGKILL.
	Hurry()
	// Close stops the processes that still run, waits for them and releases the launcher.
	Close() error
}

// Process is a running agent.
type Process interface {
	// PID is the process id, which is also the id of its group.
	PID() int
	// Stdin is the process's input. Writes fail once it has exited.
	Stdin() io.Writer
	// Stdout gives all that the process wrote, then EOF, even if a descendant holds the pipe.
	Stdout() io.Reader
	// Stderr behaves like Stdout.
	Stderr() io.Reader
	// Stop sends the group SIGTERM, and SIGKILL 2 s later. It never blocks and may be repeated.
	Stop()
	// Wait blocks until the process has exited and what it left running has been ended.
	Wait() Exit
	// Close releases the pipes, which unblocks their readers and writers.
	Close()
}

// IsShortage reports whether an error is for want of descriptors or memory, and so says nothing of what was asked for.
func IsShortage(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOMEM)
}
