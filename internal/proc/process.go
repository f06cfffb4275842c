package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// leftoverGrace is the least time a leftover gets between SIGTERM and SIGKILL.
	leftoverGrace = time.Second
	// killPatience bounds the wait for a leftover that SIGKILL does not end.
	killPatience = time.Second
	// sweepPause is the time between two looks for leftovers.
	sweepPause = 10 * time.Millisecond
)

// process is an operating system process. Only the launcher's goroutine for it sends signals.
type process struct {
	pid            int
	marker         string
	stdin          *os.File
	stdout, stderr *output
	stopping       <-chan struct{}
	stop           context.CancelFunc
	exit           Exit // set before done closes
	done           chan struct{}
}

func start(path string, spec Spec, marker string) (*process, error) {
	ours, theirs, err := openPipes()
	if err != nil {
		return nil, err
	}
	defer closeAll(theirs...)
	// Environ keeps the last entry for each name, which also drops an inherited marker.
	env := (&exec.Cmd{Env: slices.Concat(spec.Env, []string{marker})}).Environ()
	pid, err := syscall.ForkExec(path, spec.Argv, &syscall.ProcAttr{
		Dir:   spec.Dir,
		Env:   env,
		Files: []uintptr{theirs[0].Fd(), theirs[1].Fd(), theirs[2].Fd()},
		Sys:   ownGroup(),
	})
	if err != nil {
		closeAll(ours...)
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	return &process{
		pid:      pid,
		marker:   marker,
		stdin:    ours[0],
		stdout:   &output{pipe: ours[1]},
		stderr:   &output{pipe: ours[2]},
		stopping: ctx.Done(),
		stop:     stop,
		done:     make(chan struct{}),
	}, nil
}

// ownGroup gives a process a group of its own, and a session too if it could otherwise read or stop on the
// daemon's terminal. Only then, because Linux shares the CPU by session, and hundreds of them starve the daemon's.
func ownGroup() *syscall.SysProcAttr {
	terminal, err := syscall.Open("/dev/tty", syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if err != nil {
		return &syscall.SysProcAttr{Setpgid: true}
	}
	_ = syscall.Close(terminal)
	return &syscall.SysProcAttr{Setsid: true}
}

func (p *process) PID() int          { return p.pid }
func (p *process) Stdin() io.Writer  { return p.stdin }
func (p *process) Stdout() io.Reader { return p.stdout }
func (p *process) Stderr() io.Reader { return p.stderr }
func (p *process) Stop()             { p.stop() }
func (p *process) Close()            { closeAll(p.stdin, p.stdout.pipe, p.stderr.pipe) }

func (p *process) Wait() Exit {
	<-p.done
	return p.exit
}

// runUntilExit waits for the process to exit, stopping it on request. It
// returns when the group's grace ends, or the zero time if it was not stopped.
func (p *process) runUntilExit(closing <-chan struct{}) (killAt time.Time) {
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		awaitExit(p.pid)
	}()
	select {
	case <-exited:
		return time.Time{}
	case <-p.stopping:
	case <-closing:
	}
	killAt = time.Now().Add(stopGrace)
	p.signalGroup(syscall.SIGTERM, syscall.SIGCONT)
	select {
	case <-exited:
	case <-time.After(stopGrace):
		p.signalGroup(syscall.SIGKILL)
		<-exited
	}
	return killAt
}

// endLeftovers ends what the exited process left running.
func (p *process) endLeftovers(s sweeper, killAt time.Time) {
	if killAt.IsZero() {
		p.signalGroup(syscall.SIGTERM, syscall.SIGCONT)
	}
	if least := time.Now().Add(leftoverGrace); killAt.Before(least) {
		killAt = least
	}
	warned := map[int]bool{}
	// One look can miss a process that is in the middle of fork or exec.
	for clean := 0; ; <-time.After(sweepPause) {
		found := s.find(p)
		clean++
		if found.inGroup || len(found.strays) > 0 {
			clean = 0
		}
		if clean == 2 {
			break
		}
		overdue := time.Since(killAt)
		for _, pid := range found.strays {
			if overdue >= 0 {
				signalMarked(pid, p.marker, syscall.SIGKILL)
			} else if !warned[pid] {
				warned[pid] = true
				signalMarked(pid, p.marker, syscall.SIGTERM, syscall.SIGCONT)
			}
		}
		if overdue > killPatience {
			break
		}
		if overdue >= 0 {
			p.signalGroup(syscall.SIGKILL)
		}
	}
	p.signalGroup(syscall.SIGKILL)
}

func (p *process) signalGroup(signals ...syscall.Signal) {
	for _, signal := range signals {
		_ = syscall.Kill(-p.pid, signal) // fails only when nothing of ours is left in the group
	}
}

// finish reaps the process and lets its readers, writers and waiter go.
func (p *process) finish() {
	var status syscall.WaitStatus
	err := retryInterrupted(func() error {
		_, err := syscall.Wait4(p.pid, &status, 0, nil)
		return err
	})
	switch {
	case err != nil: // the host reaped it, and the status is lost
		p.exit.Code = new(-1)
	case status.Signaled():
		if p.exit.Signal = unix.SignalName(status.Signal()); p.exit.Signal == "" {
			p.exit.Signal = status.Signal().String()
		}
	default:
		p.exit.Code = new(status.ExitStatus())
	}
	closeAll(p.stdin)
	p.stdout.writerExited()
	p.stderr.writerExited()
	close(p.done)
}

func retryInterrupted(call func() error) error {
	for {
		if err := call(); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}
