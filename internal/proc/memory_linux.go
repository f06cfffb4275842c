package proc

import (
	"os"
	"strconv"
	"strings"
)

// offerToOOMKiller has the kernel count a process, and all that it starts, as if it held half of all memory more than this one.
// So an agent goes before the daemon or its keeper, and still after a program that has eaten the machine.
func offerToOOMKiller(pid int) {
	const half, most = 500, 1000
	own, _ := os.ReadFile("/proc/self/oom_score_adj")
	score, _ := strconv.Atoi(strings.TrimSpace(string(own)))
	_ = os.WriteFile(procPath(pid, "oom_score_adj"), strconv.AppendInt(nil, int64(min(score+half, most)), 10), 0) // it may have exited
}

// oomKills counts the processes that the kernel has killed for memory since the boot.
func oomKills() int {
	stats, _ := os.ReadFile("/proc/vmstat")
	_, rest, _ := strings.Cut(string(stats), "\noom_kill ")
	digits, _, _ := strings.Cut(rest, "\n")
	count, _ := strconv.Atoi(digits)
	return count
}
