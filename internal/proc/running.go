package proc

import (
	"errors"
	"strconv"
	"syscall"

	"github.com/prometheus/procfs"
)

// Running reports whether a process exists and is no zombie: in a container, nobody may ever reap it.
// started tells it from a later process with the same id. It is empty where there is no /proc.
func Running(pid int) (started string, ok bool) {
	if pid <= 0 {
		return "", false
	}
	if process, err := procfs.NewProc(pid); err == nil {
		if stat, err := process.Stat(); err == nil {
			return strconv.FormatUint(stat.Starttime, 10), stat.State != "Z"
		}
	}
	return "", !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}
