package proc

import (
	"bytes"
	"fmt"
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

// findLeftovers returns the leftovers of each brood.
func findLeftovers(broods []brood) []leftovers {
	found := make([]leftovers, len(broods))
	byGroup, byMark := map[int]*leftovers{}, map[mark]*leftovers{}
	for i, b := range broods {
		byGroup[b.group], byMark[b.mark] = &found[i], &found[i]
	}
	delete(byGroup, 0)
	look := func(pid int) error {
		if group, _ := unix.Getpgid(pid); byGroup[group] != nil {
			byGroup[group].inGroup = byGroup[group].inGroup || isRunning(pid)
			return nil
		}
		m, err := markOf(pid)
		if byMark[m] == nil || !isRunning(pid) {
			return err
		}
		spared, err := isDaemon(pid)
		if !spared && err == nil {
			byMark[m].strays = append(byMark[m].strays, pid)
		}
		return err
	}
	names, err := list("/proc")
	unsure := err != nil
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil && look(pid) != nil {
			unsure = true
		}
	}
	for i := range found {
		found[i].unsure = unsure
	}
	return found
}

// signalMarked signals pid if it carries m. The handle is taken before the
// mark is read, so the signal cannot reach a later owner of the id.
func signalMarked(pid int, m mark, signals ...syscall.Signal) {
	handle, err := os.FindProcess(pid)
	if err != nil {
		return
	}
	if carried, _ := markOf(pid); carried == m {
		for _, signal := range signals {
			_ = handle.Signal(signal) // it may have exited
		}
	}
	_ = handle.Release()
}

// brand makes m the process's soft limit on file locks. Linux ignores that limit, and
// hands it down through fork, setsid and exec, whatever becomes of the environment.
func brand(pid int, m mark) {
	var limit unix.Rlimit
	if unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) == nil {
		limit.Cur = min(uint64(m), limit.Max)
		_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, &limit, nil) // the environment still has the mark
	}
}

// markOf is 0 for a process that proves nothing. The environment has the last word, since the
// agent of a daemon that runs inside a chat is born with that chat's limit.
func markOf(pid int) (mark, error) {
	env, err := os.ReadFile(procPath(pid, "environ"))
	if IsShortage(err) {
		return 0, err
	}
	for entry := range bytes.SplitSeq(env, []byte{0}) {
		if digits, ok := bytes.CutPrefix(entry, []byte(markerPrefix)); ok {
			m, _ := strconv.ParseUint(string(digits), 10, 64)
			return mark(m), nil
		}
	}
	var limit unix.Rlimit
	_ = unix.Prlimit(pid, unix.RLIMIT_LOCKS, nil, &limit) // it is gone, or another user's
	return mark(limit.Cur), nil
}

// wearBadge marks this process as a daemon until remove is called.
func wearBadge() (remove func()) {
	fd, err := unix.MemfdCreate(badge, unix.MFD_CLOEXEC)
	if err != nil {
		return func() {}
	}
	return func() { _ = unix.Close(fd) }
}

func isDaemon(pid int) (bool, error) {
	dir := procPath(pid, "fd/")
	fds, err := list(dir)
	for _, fd := range fds {
		if target, _ := os.Readlink(dir + fd); strings.HasPrefix(target, "/memfd:"+badge+" ") {
			return true, nil
		}
	}
	return false, err
}

// birthOf tells a running process from any other with its id, also after a reboot. It is empty if that is not known.
func birthOf(pid int) (birth string, running bool) {
	started, running := Running(pid)
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if started == "" || err != nil {
		return "", running
	}
	return fmt.Sprintf("%.8s.%s", boot, started), running
}

func isRunning(pid int) bool {
	_, running := Running(pid)
	return running
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// list fails only for a shortage.
func list(path string) ([]string, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, shortage(err)
	}
	defer closeAll(dir)
	names, err := dir.Readdirnames(0)
	return names, shortage(err)
}

// shortage keeps an error that is about the reader. Any other is an answer: the process is gone, or another user's.
func shortage(err error) error {
	if IsShortage(err) {
		return err
	}
	return nil
}
