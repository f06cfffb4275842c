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

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
)

// process is an operating system process. Only the launcher's goroutine for it sends signals.
type process struct {
	pid            int
	mark           mark
	stdin          *os.File
	stdout, stderr *output
	stopping       <-chan struct{}
	stop           context.CancelFunc
	exit           Exit // set before done closes
	done           chan struct{}
	// killed is set once it has had our SIGKILL, and oomKills is the kernel's count at its start.
	killed   bool
	oomKills int
}

func start(path string, spec Spec, m mark) (*process, error) {
	ours, theirs, err := openPipes()
	if err != nil {
		return nil, err
	}
	defer closeAll(theirs...)
	// Environ keeps the last entry for each name, which also drops an inherited marker.
	env := (&exec.Cmd{Env: slices.Concat(spec.Env, []string{m.entry()})}).Environ()
	kills := oomKills()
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
	brand(pid, m)
	offerToOOMKiller(pid)
	ctx, stop := context.WithCancel(context.Background())
	return &process{
		pid:      pid,
		mark:     m,
		stdin:    ours[0],
		stdout:   &output{pipe: ours[1]},
		stderr:   &output{pipe: ours[2]},
		stopping: ctx.Done(),
		stop:     stop,
		done:     make(chan struct{}),
		oomKills: kills,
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

func (p *process) brood() brood { return brood{group: p.pid, mark: p.mark} }

func (p *process) Wait() Exit {
	<-p.done
	return p.exit
}

// runUntilExit waits for the process to exit, stopping it on request. Either way
// its group has had SIGTERM. It returns when the grace ends, or the zero time if it was not stopped.
func (p *process) runUntilExit(closing, haste <-chan struct{}) (killAt time.Time) {
	waiting := routine.Start(func() { awaitExit(p.pid) })
	defer routine.Wait(waiting)
	exited := waiting.Done()
	select {
	case <-exited:
		p.brood().signalGroup(syscall.SIGTERM, syscall.SIGCONT)
		return time.Time{}
	case <-p.stopping:
	case <-closing:
	}
	killAt = time.Now().Add(stopGrace)
	p.brood().signalGroup(syscall.SIGTERM, syscall.SIGCONT)
	select {
	case <-exited:
		return killAt
	case <-haste:
	case <-time.After(stopGrace):
	}
	p.killed = true
	p.brood().signalGroup(syscall.SIGKILL)
	<-exited
	return killAt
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
		p.exit.OutOfMemory = status.Signal() == syscall.SIGKILL && !p.killed && oomKills() > p.oomKills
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
