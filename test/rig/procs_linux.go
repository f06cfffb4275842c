package rig

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

// listProcesses returns the live processes, noting which have the marker in their environment.
func listProcesses(marker string) []Process {
	var all []Process
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		read := func(file string) []byte {
			data, _ := os.ReadFile("/proc/" + entry.Name() + "/" + file)
			return data
		}
		stat := read("stat")
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 20 || fields[0] == "Z" {
			continue
		}
		p := Process{PID: pid, started: fields[19], marked: bytes.Contains(read("environ"), []byte(marker))}
		p.Command = strings.TrimSpace(strings.ReplaceAll(string(read("cmdline")), "\x00", " "))
		p.parent, _ = strconv.Atoi(fields[1])
		all = append(all, p)
	}
	return all
}
