package proc

import (
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// zombie is SZOMB in sys/proc.h.
const zombie = 5

// awaitExit returns when the child has exited, and leaves it unreaped.
func awaitExit(pid int) {
	if watchExit(pid) == nil {
		return
	}
	// It has exited already, or there is no descriptor left for a queue.
	for isRunning(pid) {
		<-time.After(sweepPause)
	}
}

func watchExit(pid int) error {
	syscall.ForkLock.RLock()
	queue, err := unix.Kqueue()
	if err == nil {
		unix.CloseOnExec(queue)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(queue) }()
	events := []unix.Kevent_t{{Fflags: unix.NOTE_EXIT}}
	unix.SetKevent(&events[0], pid, unix.EVFILT_PROC, unix.EV_ADD|unix.EV_ONESHOT)
	if _, err := unix.Kevent(queue, events, nil, nil); err != nil {
		return err
	}
	return retryInterrupted(func() error {
		_, err := unix.Kevent(queue, nil, events, nil)
		return err
	})
}

// findLeftovers takes markers by process group and returns leftovers by process
// group. On macOS only the group itself is followed.
func findLeftovers(markers map[int]string) map[int]leftovers {
	found := map[int]leftovers{}
	for group := range markers {
		members, _ := unix.SysctlKinfoProcSlice("kern.proc.pgrp", group)
		found[group] = leftovers{inGroup: slices.ContainsFunc(members, func(member unix.KinfoProc) bool {
			return int(member.Proc.P_pid) != group && member.Proc.P_stat != zombie
		})}
	}
	return found
}

func isRunning(pid int) bool {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && info.Proc.P_stat != zombie
}

func signalMarked(int, string, ...syscall.Signal) {}

func wearBadge() (remove func()) { return func() {} }
