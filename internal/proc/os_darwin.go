package proc

import (
	"slices"
	"strconv"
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

// findLeftovers returns the leftovers of each brood. On macOS only the group itself is followed.
func findLeftovers(broods []brood) []leftovers {
	found := make([]leftovers, len(broods))
	for i, b := range broods {
		if b.group != 0 {
			members, err := unix.SysctlKinfoProcSlice("kern.proc.pgrp", b.group)
			found[i] = leftovers{unsure: err != nil, inGroup: slices.ContainsFunc(members, func(member unix.KinfoProc) bool {
				return member.Proc.P_stat != zombie
			})}
		}
	}
	return found
}

// birthOf tells a running process from any other with its id.
func birthOf(pid int) (birth string, running bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || info.Proc.P_stat == zombie {
		return "", false
	}
	return strconv.FormatInt(info.Proc.P_starttime.Nano(), 10), true
}

func isRunning(pid int) bool {
	_, running := birthOf(pid)
	return running
}

func signalMarked(int, mark, ...syscall.Signal) {}

func brand(int, mark) {}

func wearBadge() (remove func()) { return func() {} }
