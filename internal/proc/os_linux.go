package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// awaitExit returns when the child has exited, and leaves it unreaped.
func awaitExit(pid int) {
	if pollExit(pid) != nil {
		// Kernels before 5.3 and some sandboxes have no pidfd, so this costs a thread.
		hasExited(pid, 0)
	}
}

// pollExit waits in the runtime's poller.
func pollExit(pid int) error {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return err
	}
	_ = unix.SetNonblock(fd, true) // otherwise Read fails below
	pidfd := os.NewFile(uintptr(fd), "pidfd")
	defer closeAll(pidfd)
	conn, err := pidfd.SyscallConn()
	if err != nil {
		return err
	}
	return conn.Read(func(uintptr) bool { return hasExited(pid, unix.WNOHANG) })
}

func hasExited(pid, options int) bool {
	var info unix.Siginfo
	err := retryInterrupted(func() error {
		return unix.Waitid(unix.P_PID, pid, &info, unix.WEXITED|unix.WNOWAIT|options, nil)
	})
	return err != nil || info.Signo != 0
}

// findLeftovers takes markers by process group and returns leftovers by process group.
func findLeftovers(markers map[int]string) map[int]leftovers {
	groups := make(map[string]int, len(markers))
	for group, marker := range markers {
		groups[marker] = group
	}
	found := map[int]leftovers{}
	for _, name := range list("/proc") {
		pid, err := strconv.Atoi(name)
		if err != nil || markers[pid] != "" {
			continue
		}
		if group, _ := unix.Getpgid(pid); markers[group] != "" {
			if isRunning(pid) {
				found[group] = leftovers{inGroup: true, strays: found[group].strays}
			}
		} else if group, ok := groups[markerOf(pid)]; ok && !isDaemon(pid) {
			found[group] = leftovers{inGroup: found[group].inGroup, strays: append(found[group].strays, pid)}
		}
	}
	return found
}

// signalMarked signals pid if it carries marker. The handle is taken before the
// marker is read, so the signal cannot reach a later owner of the id.
func signalMarked(pid int, marker string, signals ...syscall.Signal) {
	handle, err := os.FindProcess(pid)
	if err != nil {
		return
	}
	if markerOf(pid) == marker {
		for _, signal := range signals {
			_ = handle.Signal(signal) // it may have exited
		}
	}
	_ = handle.Release()
}

// wearBadge marks this process as a daemon until remove is called.
func wearBadge() (remove func()) {
	fd, err := unix.MemfdCreate(badge, unix.MFD_CLOEXEC)
	if err != nil {
		return func() {}
	}
	return func() { _ = unix.Close(fd) }
}

func isDaemon(pid int) bool {
	dir := procPath(pid, "fd/")
	for _, fd := range list(dir) {
		if target, _ := os.Readlink(dir + fd); strings.HasPrefix(target, "/memfd:"+badge+" ") {
			return true
		}
	}
	return false
}

func markerOf(pid int) string {
	env, _ := os.ReadFile(procPath(pid, "environ")) // unreadable means unproven
	for entry := range bytes.SplitSeq(env, []byte{0}) {
		if bytes.HasPrefix(entry, []byte(markerPrefix)) {
			return string(entry)
		}
	}
	return ""
}

func isRunning(pid int) bool {
	_, running := Running(pid)
	return running
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func list(path string) []string {
	dir, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer closeAll(dir)
	names, _ := dir.Readdirnames(0)
	return names
}
