package adopt

import (
	"io"
	"os"
	"path/filepath"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
)

// registration is the note that each running Claude Code keeps in sessions/<pid>.json. One that is killed leaves it behind.
type registration struct {
	PID       int    `json:"pid"`
	SessionID string `json:"sessionId"`
	ProcStart any    `json:"procStart"`
}

// LivePID returns the id of a running process in which the conversation of a transcript is open, or 0.
func LivePID(transcript, id string) int {
	return livePIDs(filepath.Join(transcript, "..", "..", ".."))[id]
}

// livePIDs has a process for each conversation that is open.
func livePIDs(configDir string) map[string]int {
	folder, pids := filepath.Join(configDir, "sessions"), map[string]int{}
	notes, _ := os.ReadDir(folder) // without the folder, nothing runs
	for _, note := range notes {
		if filepath.Ext(note.Name()) != ".json" {
			continue
		}
		if r := readRegistration(filepath.Join(folder, note.Name())); r.SessionID != "" && pids[r.SessionID] == 0 && r.running() {
			pids[r.SessionID] = r.PID
		}
	}
	return pids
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
	noted, _ := r.ProcStart.(string)
	started, running := proc.Running(r.PID)
	return running && (noted == "" || started == "" || noted == started)
}
