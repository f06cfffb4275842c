package rig

import (
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
)

// listProcesses returns the live processes, noting which have the marker in their environment.
func listProcesses(marker string) []Process {
	var all []Process
	processes, _ := procfs.AllProcs()
	for _, p := range processes {
		stat, err := p.Stat()
		if err != nil || stat.State == "Z" {
			continue
		}
		env, _ := p.Environ()
		argv, _ := p.CmdLine()
		all = append(all, Process{
			PID: p.PID, Command: strings.TrimSpace(strings.Join(argv, " ")),
			parent: stat.PPID, started: strconv.FormatUint(stat.Starttime, 10), marked: slices.Contains(env, marker),
		})
	}
	return all
}
