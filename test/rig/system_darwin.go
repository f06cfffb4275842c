package rig

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

func runIsolated(string) (code int, ok bool) { return 0, false }

func runInside(m *testing.M) int { return m.Run() }

// listProcesses returns the live processes, noting which have the marker in their environment.
func listProcesses(marker string) []Process {
	var all []Process
	out, _ := exec.Command("ps", "-xEww", "-o", "pid=,ppid=,stat=,lstart=,command=").Output()
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		if len(fields) < 9 || fields[2][0] == 'Z' {
			continue
		}
		p := Process{started: strings.Join(fields[3:8], " "), marked: strings.Contains(line, marker)}
		p.Command, _, _ = strings.Cut(strings.Join(fields[8:], " "), "=") // the environment follows the arguments
		p.PID, _ = strconv.Atoi(fields[0])
		p.parent, _ = strconv.Atoi(fields[1])
		all = append(all, p)
	}
	return all
}
