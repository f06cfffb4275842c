//go:build linux

package main

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// standinName is the process name a stand-in takes, to be left out of a host's costs.
const standinName = "claude-standin"

type process struct {
	pid, parent int
	name        string
	zombie      bool
	cpu         time.Duration
}

// tree lists the given processes and their descendants, skipping the subtrees in skip.
func tree(roots, skip []int) []process {
	all, _ := procfs.AllProcs()
	children := map[int][]process{}
	var found []process
	for _, each := range all {
		pid := each.PID
		stat, err := each.Stat()
		if err != nil || slices.Contains(skip, pid) {
			continue
		}
		p := process{pid, stat.PPID, stat.Comm, stat.State == "Z", time.Duration(stat.UTime+stat.STime) * time.Second / 100}
		if slices.Contains(roots, pid) {
			found = append(found, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
	}
	return found
}

func atoi(s string) int { n, _ := strconv.Atoi(s); return n }

// inherited holds children this process already had when it began (a shell
// that execs its last command passes on its jobs). They are never signalled.
var inherited []int

// adoptOrphans keeps whatever a host starts below this process, even if it detaches.
func adoptOrphans() {
	const setChildSubreaper = 36
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0)
	for _, p := range descendants() {
		inherited = append(inherited, p.pid)
	}
}

func descendants() []process { return tree([]int{os.Getpid()}, inherited)[1:] }

// endDescendants asks what this process started to exit, then kills what is left.
func endDescendants() {
	signal := syscall.SIGTERM
	for start := time.Now(); time.Since(start) < 15*time.Second; time.Sleep(50 * time.Millisecond) {
		left := descendants()
		if len(left) == 0 {
			return
		}
		if time.Since(start) > 3*time.Second {
			signal = syscall.SIGKILL
		}
		for _, p := range left {
			_ = syscall.Kill(p.pid, signal) // signal 0, between the two, does nothing
			_, _ = syscall.Wait4(p.pid, nil, syscall.WNOHANG, nil)
		}
		signal = 0
	}
}

// spawn starts a command on pipes; endDescendants reaps it.
func spawn(argv []string, stderr *os.File) (pipes, error) {
	stdin, w, err := os.Pipe()
	if err != nil {
		return pipes{}, err
	}
	defer stdin.Close()
	r, stdout, err := os.Pipe()
	if err != nil {
		w.Close()
		return pipes{}, err
	}
	defer stdout.Close()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	if err := cmd.Start(); err != nil {
		pipes{r, w}.Close()
		return pipes{}, err
	}
	return pipes{r, w}, cmd.Process.Release()
}

type pipes struct{ r, w *os.File }

func (p pipes) Read(b []byte) (int, error)  { return p.r.Read(b) }
func (p pipes) Write(b []byte) (int, error) { return p.w.Write(b) }
func (p pipes) Close() error                { p.w.Close(); return p.r.Close() }

// usage is what a host costs: its process tree without the stand-ins.
type usage struct {
	cpu            time.Duration
	rss, pss, peak float64 // MiB; peak adds up each process's highest RSS
}

// hostUsage covers everything the driver started and, unless it is 0, pid's tree.
func hostUsage(pid int) (u usage) {
	procs := descendants()
	if pid != 0 {
		procs = append(procs, tree([]int{pid}, nil)...)
	}
	for _, p := range procs {
		if p.name != standinName && !p.zombie {
			u.cpu += p.cpu
			u.rss += mebibytes(p.pid, "status", "VmRSS")
			u.peak += mebibytes(p.pid, "status", "VmHWM")
			u.pss += mebibytes(p.pid, "smaps_rollup", "Pss")
		}
	}
	return u
}

func mebibytes(pid int, file, key string) float64 {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/" + file)
	_, rest, _ := strings.Cut(string(text), "\n"+key+":")
	kB, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
	return float64(atoi(kB)) / 1024
}

// machineTicks returns the CPU time the whole machine has spent busy, and in all.
func machineTicks() (busy, total float64) {
	text, _ := os.ReadFile("/proc/stat")
	line, _, _ := strings.Cut(string(text), "\n")
	for i, field := range strings.Fields(line) {
		if i > 8 {
			break
		}
		total += float64(atoi(field))
		if i != 4 && i != 5 { // idle and iowait
			busy += float64(atoi(field))
		}
	}
	return busy, total
}
