package machine

import (
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/proc"
)

const (
	// stopGrace is the time between SIGTERM and SIGKILL.
	stopGrace = 2 * time.Second
	// watchdogTakes is the longest that a process outlives its launcher.
	watchdogTakes = 100 * time.Millisecond
)

type launcher struct {
	owner *Process
	// hurried is closed once no grace is given any more.
	hurried chan struct{}
	closed  bool
}

// TakeOver is as in proc.
func TakeOver(folder string) proc.Launcher {
	EndOrphans(folder)
	return &launcher{owner: Current(), hurried: make(chan struct{})}
}

// EndOrphans is as in proc.
func EndOrphans(string) {
	for _, p := range Processes() {
		if p.parent != nil && p.parent.dead {
			p.Kill()
		}
	}
}

func (p *Process) children() []*Process {
	return slices.DeleteFunc(Processes(), func(other *Process) bool { return other.parent != p })
}

// watchdog ends what a dead process has launched.
func (p *Process) watchdog() {
	for _, child := range p.children() {
		Sleep(rand.N(watchdogTakes))
		child.Kill()
	}
}

func (l *launcher) Launch(spec proc.Spec) (proc.Process, error) {
	Step("launches", spec.Argv[1])
	if l.closed {
		return nil, proc.ErrClosed
	}
	p := newProcess(spec.Argv, spec.Env)
	c := &child{process: p, launcher: l}
	var stdin, stdout, stderr *conn
	c.stdin, stdin = connect(l.owner, p)
	c.stdout, stdout = connect(l.owner, p)
	c.stderr, stderr = connect(l.owner, p)
	p.parent, p.Stdin, p.Stdout, p.Stderr = l.owner, stdin, stdout, stderr
	p.start()
	return c, nil
}

func (*launcher) ReportTo(func(any)) {}

func (l *launcher) Hurry() { close(l.hurried) }

func (l *launcher) Close() error {
	l.closed = true
	for _, p := range l.owner.children() {
		l.stop(p)
	}
	return nil
}

func (l *launcher) stop(p *Process) {
	p.Terminate()
	select {
	case <-p.ended:
	case <-l.hurried:
	case <-time.After(stopGrace):
	}
	p.Kill()
}

// child is a process as its launcher has it.
type child struct {
	process               *Process
	launcher              *launcher
	stdin, stdout, stderr *conn
}

func (c *child) PID() int          { return c.process.PID }
func (c *child) Stdin() io.Writer  { return c.stdin }
func (c *child) Stdout() io.Reader { return c.stdout }
func (c *child) Stderr() io.Reader { return c.stderr }
func (c *child) Stop()             { go c.launcher.stop(c.process) }

func (c *child) Wait() proc.Exit {
	<-c.process.ended
	return c.process.exit
}

func (c *child) Close() {
	_, _, _ = c.stdin.Close(), c.stdout.Close(), c.stderr.Close()
}

// Detach is as in proc.
func Detach(argv, env []string) (net.Conn, int, error) {
	Step("detaches", argv[1])
	p := newProcess(argv, env)
	ours, theirs := connect(Current(), p)
	p.third = theirs
	p.start()
	return ours, p.PID, nil
}

// Detached is as in proc.
type Detached struct{ pid int }

// FindDetached is as in proc.
func FindDetached(pid int) Detached { return Detached{pid} }

// PID is as in proc.
func (d Detached) PID() int { return d.pid }

// Stop is as in proc.
func (d Detached) Stop() {
	if p := find(d.pid); p != nil {
		p.Terminate()
	}
}

// Continue does nothing, since no process is ever suspended.
func (Detached) Continue() {}

// Suspended is false.
func (Detached) Suspended() bool { return false }

// Await is as in proc.
func (d Detached) Await(killAt time.Time) {
	if p := find(d.pid); p != nil {
		select {
		case <-p.ended:
		case <-time.After(time.Until(killAt)):
			p.Kill()
		}
	}
}

// Fingerprint is as in proc.
func Fingerprint(string) string { return Build }

// Running is as in proc.
func Running(pid int) (started string, ok bool) { return "", find(pid) != nil }
