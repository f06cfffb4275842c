package adopt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// registration is the note that each running Claude Code keeps in sessions/<pid>.json. One that is killed leaves it behind.
type registration struct {
	PID       int    `json:"pid"`
	SessionID string `json:"sessionId"`
	ProcStart any    `json:"procStart"`
}

// Holder returns the id of a running process that holds the conversation of a transcript, or 0.
func Holder(transcript, id string) int {
	folder := filepath.Join(transcript, "..", "..", "..", "sessions")
	notes, _ := os.ReadDir(folder) // without the folder, nothing runs
	for _, note := range notes {
		if filepath.Ext(note.Name()) != ".json" {
			continue
		}
		if r := readRegistration(filepath.Join(folder, note.Name())); r.SessionID == id && r.running() {
			return r.PID
		}
	}
	return 0
}

func readRegistration(path string) (r registration) {
	file, err := openRegular(path)
	if err != nil {
		return r
	}
	defer file.Close()
	if data, err := io.ReadAll(io.LimitReader(file, 1<<20)); err != nil || jsonx.Unmarshal(data, &r) != nil {
		return registration{}
	}
	return r
}

func (r registration) running() bool {
	if r.PID <= 0 || errors.Is(syscall.Kill(r.PID, 0), syscall.ESRCH) {
		return false
	}
	// Where there is a /proc, it tells a zombie, and a later process that got the same id.
	const state, startTime = 0, 19
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", r.PID))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= startTime {
		return true
	}
	started, _ := r.ProcStart.(string)
	return string(fields[state]) != "Z" && (started == "" || started == string(fields[startTime]))
}
