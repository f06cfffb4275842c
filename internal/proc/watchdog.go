package proc

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
)

const (
	// watchdogPause is the least time between two starts of a watchdog that keeps dying.
	watchdogPause = 100 * time.Millisecond
	// watchdogPatience is how long a watchdog may leave its pipe full before it is replaced.
	watchdogPatience = time.Second
	// badge names a descriptor that every daemon holds on Linux. A process with
	// it is spared, even if an agent started it and it carries the agent's marker.
	badge = "acpmux-daemon"
)

//go:embed watchdog.sh
var watchdogScript string

// watchdog is a shell that ends the agents when its pipe from the daemon closes.
type watchdog struct {
	series  string
	groups  map[int]bool
	started time.Time

	// Nil while no shell runs.
	shell  *os.Process
	pipe   *os.File
	exited <-chan struct{}
}

// ensure starts the shell unless it runs, and tells it the groups to end.
func (w *watchdog) ensure() error {
	if w.shell != nil {
		return nil
	}
	r, pipe, err := os.Pipe()
	if err != nil {
		return fmt.Errorf("start the watchdog: %w", err)
	}
	defer closeAll(r)
	cmd := &exec.Cmd{
		Path: "/bin/sh",
		// The script is in the environment to keep it out of process listings.
		Args:        []string{"sh", "-c", `eval "$script"`, "acpmux-watchdog", markerPrefix, w.series, badge},
		Env:         []string{"script=" + watchdogScript, "LC_ALL=C", "PATH=/usr/bin:/bin:" + os.Getenv("PATH")},
		Dir:         "/",
		Stdin:       r,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		closeAll(pipe)
		return fmt.Errorf("start the watchdog: %w", err)
	}
	Unmark(cmd.Process.Pid)                                   // a daemon that an agent started is spared, and so must its watchdog be
	exited := routine.Start(func() { _ = cmd.Wait() }).Done() // however it ended, it is replaced
	w.shell, w.pipe, w.exited, w.started = cmd.Process, pipe, exited, time.Now()
	for group := range w.groups {
		w.tell("watch", group)
	}
	return nil
}

func (w *watchdog) guard(group int) {
	w.groups[group] = true
	w.tell("watch", group)
}

func (w *watchdog) forget(group int) {
	delete(w.groups, group)
	w.tell("forget", group)
}

func (w *watchdog) tell(verb string, group int) {
	if w.shell == nil {
		return
	}
	_ = w.pipe.SetWriteDeadline(time.Now().Add(watchdogPatience))
	if _, err := fmt.Fprintln(w.pipe, verb, group); err != nil {
		_ = w.shell.Kill() // its list is now wrong; the next one gets the whole list
	}
}

// unleash has the shell, which has descriptors of its own, end what the daemon could not.
func (w *watchdog) unleash() {
	if w.shell == nil {
		return
	}
	closeAll(w.pipe)
	select {
	case <-w.exited:
	case <-time.After(stopGrace + watchdogPatience):
	}
}

// end kills the shell before closing its pipe, so that it ends nothing else.
func (w *watchdog) end() {
	if w.shell == nil {
		return
	}
	_ = w.shell.Kill() // it may have exited already
	<-w.exited
	closeAll(w.pipe)
	w.shell, w.pipe, w.exited = nil, nil, nil
}
