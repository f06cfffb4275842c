package growth

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"
)

// host is the daemon and its keeper. It does not ask the daemon, which that would wake.
func (d *daemon) host() []procfs.ProcStat {
	all, err := procfs.AllProcs()
	require.NoError(d.b, err)
	var own []procfs.ProcStat
	for _, process := range all {
		stat, err := process.Stat()
		if err == nil && (stat.PID == d.cmd.Process.Pid || stat.PPID == d.cmd.Process.Pid && stat.Comm == "acpmux-keeper") {
			own = append(own, stat)
		}
	}
	require.Len(d.b, own, 2, "the daemon and its keeper")
	return own
}

// peak adds up the most memory that each has had, in MiB. They need not have had it at the same time.
func (d *daemon) peak() float64 { return d.sum("status", "VmHWM") / 1024 }

// cpu is the host's time so far, without that of its agents, in seconds.
func (d *daemon) cpu() (total float64) {
	for _, process := range d.host() {
		total += process.CPUTime()
	}
	return total
}

// sum adds up a field over the host.
func (d *daemon) sum(pattern, name string) (total float64) {
	for _, process := range d.host() {
		total += field(process.PID, pattern, name)
	}
	return total
}

// field adds up a field of a process's status files, such as those of its threads.
func field(pid int, pattern, name string) (total float64) {
	paths, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s", pid, pattern))
	for _, path := range paths {
		status, _ := os.ReadFile(path)
		if _, rest, ok := strings.Cut(string(status), "\n"+name+":"); ok {
			value, _ := strconv.ParseFloat(strings.Fields(rest)[0], 64)
			total += value
		}
	}
	return total
}
