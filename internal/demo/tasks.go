package demo

import (
	"crypto/rand"
	"slices"
	"strings"
	"time"
)

const (
	taskDescription = "Run in the background"
	// taskTime is how long a background command takes, unless it is a sleep.
	taskTime = 200 * time.Millisecond
)

// task is a pretended background command.
type task struct {
	id, runID, toolUseID string
	end                  time.Time
	reply                string // of the turn that its end opens
}

func (a *agent) backgroundBash(command string) { a.background(command, "Noted: task completed.") }

func (a *agent) later(text string) { a.background("sleep 0.05", text) }

func (a *agent) background(command, reply string) {
	duration := taskTime
	if program, rest := firstWord(command); program == "sleep" {
		duration = seconds(rest)
	}
	t := shell(command, taskDescription)
	t.input["run_in_background"] = true
	t.run = func(c toolCall) (string, any) {
		id := "b" + strings.ToLower(rand.Text()[:8])
		started := task{id: id, runID: newID(), toolUseID: c.id, end: time.Now().Add(duration), reply: reply}
		a.tasks = append(a.tasks, started)
		slices.SortStableFunc(a.tasks, func(x, y task) int { return x.end.Compare(y.end) })
		a.listTasks()
		a.system("task_started", object{
			"task_id": id, "run_id": started.runID, "tool_use_id": c.id,
			"description": taskDescription, "is_backgrounded": true, "task_type": "local_bash",
		})
		result := shellResult("")
		result["backgroundTaskId"] = id
		return "Command running in background with ID: " + id + ".", result
	}
	a.call(t)
}

func (a *agent) completeTask() {
	a.notices = append(a.notices, a.tasks[0])
	a.endTask(0, "completed", "completed")
}

func (a *agent) stopTask(id string) {
	if i := slices.IndexFunc(a.tasks, func(t task) bool { return t.id == id }); i >= 0 {
		a.endTask(i, "killed", "stopped")
	}
}

// endTask reports the end of a task in the two frames that each have their own word for it.
func (a *agent) endTask(i int, updated, notified string) {
	t := a.tasks[i]
	a.tasks = slices.Delete(a.tasks, i, i+1)
	a.system("task_updated", object{
		"task_id": t.id, "run_id": t.runID, "patch": object{"status": updated, "end_time": time.Now().UnixMilli()},
	})
	a.system("task_notification", object{
		"task_id": t.id, "run_id": t.runID, "tool_use_id": t.toolUseID, "status": notified, "output_file": "", "summary": taskDescription,
	})
	a.listTasks()
}

func (a *agent) listTasks() {
	var tasks []object
	for _, t := range a.tasks {
		tasks = append(tasks, object{"task_id": t.id, "run_id": t.runID, "task_type": "local_bash", "description": taskDescription})
	}
	a.system("background_tasks_changed", object{"tasks": tasks})
}
