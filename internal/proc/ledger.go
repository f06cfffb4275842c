package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// ledger is a folder with a note for each brood that may still run, for the case that a daemon and its watchdog
// die together. A note is an empty file: its name appears in one step, and needs no room on the disk.
// The ledger is a last resort, so a failure to keep it stops nothing. The zero value notes nothing.
type ledger struct {
	folder string
	owner  witness
}

// witness names a process in a way that no later one shares.
type witness struct {
	pid   int
	birth string
}

func witnessOf(pid int) witness {
	birth, _ := birthOf(pid)
	return witness{pid, birth}
}

func (w witness) surelyRuns() bool { return w.birth != "" && witnessOf(w.pid) == w }

func (w witness) mayRun() bool {
	birth, running := birthOf(w.pid)
	return running && (birth == w.birth || birth == "" || w.birth == "")
}

func openLedger(folder string) ledger {
	return ledger{folder, witnessOf(os.Getpid())}
}

func (l ledger) note(b brood) (name string) {
	if l.folder == "" {
		return ""
	}
	agent := witnessOf(b.group)
	name = fmt.Sprintf("%d_%d_%s_%d_%s", b.mark, agent.pid, agent.birth, l.owner.pid, l.owner.birth)
	_ = os.Mkdir(filepath.Dir(l.folder), 0o700) // and nothing above that: a home that was deleted is not made anew
	_ = os.Mkdir(l.folder, 0o700)
	_ = os.WriteFile(filepath.Join(l.folder, name), nil, 0o600)
	return name
}

func (l ledger) strike(name string) {
	if name != "" {
		_ = os.Remove(filepath.Join(l.folder, name))
	}
}

// orphans are the broods whose launcher is dead, by their notes. In a copy of a home, it may be alive.
func (l ledger) orphans() map[string]brood {
	orphans := map[string]brood{}
	notes, _ := os.ReadDir(l.folder)
	living := map[witness]bool{}
	for _, note := range notes {
		b, agent, owner, ok := parseNote(note.Name())
		if living[owner] = ok && (living[owner] || owner.mayRun()); !ok || living[owner] {
			continue
		}
		if agent.surelyRuns() && agent.pid != syscall.Getpgrp() { // the orphan may have started this daemon
			b.group = agent.pid
		}
		orphans[note.Name()] = b
	}
	return orphans
}

func parseNote(name string) (b brood, agent, owner witness, ok bool) {
	fields := strings.Split(name, "_")
	if len(fields) < 5 {
		return b, agent, owner, false
	}
	m, _ := strconv.ParseUint(fields[0], 10, 64)
	agentID, _ := strconv.Atoi(fields[1])
	ownerID, _ := strconv.Atoi(fields[3])
	return brood{mark: mark(m)}, witness{agentID, fields[2]}, witness{ownerID, fields[4]}, mark(m).valid() && agentID > 1 && ownerID > 0
}
