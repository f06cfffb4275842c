package adopt

import (
	"io"
	"path/filepath"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// DurableJobs counts the jobs that a conversation, or the process that runs it, has scheduled in a folder's file.
// Claude Code leaves those out of its own count.
func DurableJobs(cwd, conversation string, pid int) (count int) {
	const largest = 4 << 20
	file, err := openRegular(filepath.Join(cwd, ".claude", "scheduled_tasks.json"))
	if err != nil {
		return 0
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, largest)) // what cannot be read does not fire either
	for _, job := range jsonx.Lenient[struct {
		Tasks []struct {
			Conversation string `json:"createdBySessionId"`
			PID          int    `json:"createdByPid"`
		} `json:"tasks"`
	}](data).Tasks {
		if conversation != "" && job.Conversation == conversation || pid != 0 && job.PID == pid {
			count++
		}
	}
	return count
}
