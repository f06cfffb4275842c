package rig

import (
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Process is a live process that came from this rig.
type Process struct {
	PID     int
	Command string

	parent  int
	started string
	marked  bool
}

// Processes returns the rig's processes whose command line holds text. A process is the rig's if it has
// the rig's marker in its environment, descends from one that is, or was found to be in an earlier call.
func (r *Rig) Processes(text string) []Process {
	known, all := r.known.All(), listProcesses(r.marker())
	var own []Process
	for found := true; found; {
		found = false
		all = slices.DeleteFunc(all, func(p Process) bool {
			seen := slices.ContainsFunc(known, func(k Process) bool { return k.PID == p.PID && k.started == p.started })
			if !seen && !p.marked && !slices.ContainsFunc(own, func(o Process) bool { return o.PID == p.parent }) {
				return false
			}
			if !seen {
				r.known.Add(p)
			}
			own, found = append(own, p), true
			return true
		})
	}
	return slices.DeleteFunc(own, func(p Process) bool { return !strings.Contains(p.Command, text) })
}

// Process returns the rig's live process with that id, if there is one.
func (r *Rig) Process(pid int) (Process, bool) {
	for _, p := range r.Processes("") {
		if p.PID == pid {
			return p, true
		}
	}
	return Process{}, false
}

// Signal signals a process, which must be the rig's.
func (r *Rig) Signal(pid int, signal syscall.Signal) {
	r.t.Helper()
	_, ok := r.Process(pid)
	require.True(r.t, ok, "process %d is not one of this test's", pid)
	require.NoError(r.t, syscall.Kill(pid, signal))
}

// AwaitProcess waits until a process's command line starts with text.
func (r *Rig) AwaitProcess(text string) {
	r.t.Helper()
	require.Eventually(r.t, func() bool {
		return slices.ContainsFunc(r.Processes(text), func(p Process) bool { return strings.HasPrefix(p.Command, text) })
	}, Patience, Poll, "no process runs %q", text)
}

// AssertGone checks the promise that within 5 s no process is left whose command line holds text.
func (r *Rig) AssertGone(text string) bool {
	r.t.Helper()
	return assert.EventuallyWithT(r.t, func(t *assert.CollectT) {
		assert.Empty(t, r.Processes(text), "processes are left")
	}, 5*time.Second, Poll)
}
