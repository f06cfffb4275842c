package proc

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// Detach starts a program that outlives this process, and any agent that this descends from.
// Its descriptor 3 is the other end of conn, and it has no other.
func Detach(argv, env []string) (conn net.Conn, pid int, err error) {
	path, err := Pinned(argv[0])
	if err != nil {
		return nil, 0, err
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, 0, err
	}
	defer closeAll(ours, theirs)
	if conn, err = net.FileConn(ours); err != nil {
		return nil, 0, err
	}
	cmd := &exec.Cmd{
		Path: path, Args: argv, Env: append([]string{}, WithoutMarker(env)...), Dir: "/",
		ExtraFiles: []*os.File{theirs}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		return nil, 0, errors.Join(err, conn.Close())
	}
	pid = cmd.Process.Pid
	Unmark(pid)
	return conn, pid, cmd.Process.Release()
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock() // macOS cannot make them close on exec in one step
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "ours"), os.NewFile(uintptr(fds[1]), "theirs"), nil
}

// Detached is a process that [Detach] started, here or in a process that is gone. It never stands for a later owner of the id.
type Detached struct{ who witness }

// FindDetached takes the id of a process that runs, or that is a child. With 0 it stands for none.
func FindDetached(pid int) Detached { return Detached{witnessOf(pid)} }

// PID is its id.
func (d Detached) PID() int { return d.who.pid }

// Stop asks it to end.
func (d Detached) Stop() { d.signal(syscall.SIGTERM, syscall.SIGCONT) }

// Continue lets it run, if it was suspended.
func (d Detached) Continue() { d.signal(syscall.SIGCONT) }

// Suspended is false where there is no /proc.
func (d Detached) Suspended() bool {
	process, err := procfs.NewProc(d.who.pid)
	if err != nil {
		return false
	}
	stat, err := process.Stat()
	return err == nil && stat.State == "T"
}

func (d Detached) signal(signals ...syscall.Signal) {
	for _, signal := range signals {
		if d.who.pid > 0 && d.who.mayRun() {
			_ = syscall.Kill(d.who.pid, signal) // it may have exited just now
		}
	}
}

// Await returns once it has ended. It is killed at a deadline.
func (d Detached) Await(killAt time.Time) {
	const pause = 2 * time.Millisecond
	for d.who.pid > 0 && d.who.mayRun() {
		if overdue := time.Since(killAt); overdue > killPatience {
			return
		} else if overdue >= 0 {
			d.signal(syscall.SIGKILL)
		}
		<-time.After(pause)
	}
	if d.who.pid > 0 && !isRunning(d.who.pid) {
		_, _ = syscall.Wait4(d.who.pid, nil, 0, nil) // it may be no child of this process
	}
}
