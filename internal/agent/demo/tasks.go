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

// task is a pretended command, subagent or workflow.
type task struct {
	id, runID, toolUseID string
	kind, description    string
	due                  time.Time // its end, or a workflow's next step
	outcome              string
	reply                string // of the turn that its end opens, if not the usual one
	workflow             *workflow
}

func newTask(kind, toolUseID, description string, due time.Duration) *task {
	return &task{
		id: strings.ToLower(rand.Text()[:9]), runID: newID(), toolUseID: toolUseID,
		kind: kind, description: description, due: time.Now().Add(due), outcome: "completed",
	}
}

func (a *agent) backgroundBash(command string) { a.background(command, "") }

func (a *agent) later(text string) { a.background("sleep 0.05", text) }

func (a *agent) background(command, reply string) {
	duration := taskTime
	if program, rest := firstWord(command); program == "sleep" {
		duration = seconds(rest)
	}
	t := shell(command, taskDescription)
	t.input["run_in_background"] = true
	t.run = func(c toolCall) (string, any) { return a.detach(c, duration, reply) }
	a.call(t)
}

// detach lets a command run on in the background, and returns the result of its call.
func (a *agent) detach(c toolCall, left time.Duration, reply string) (string, any) {
	t := newTask("local_bash", c.id, taskDescription, left)
	t.reply = reply
	a.addTask(t)
	a.taskFrame("task_started", t, object{"description": t.description, "is_backgrounded": true, "task_type": t.kind})
	result := shellResult("")
	result["backgroundTaskId"] = t.id
	return "Command running in background with ID: " + t.id + ".", result
}

func (a *agent) addTask(t *task) {
	a.tasks = append(a.tasks, t)
	a.listTasks()
}

// nextTask is the task that is due first, or nil.
func (a *agent) nextTask() *task {
	if len(a.tasks) == 0 {
		return nil
	}
	return slices.MinFunc(a.tasks, func(x, y *task) int { return x.due.Compare(y.due) })
}

func (a *agent) advanceTask(t *task) {
	if t.workflow != nil && a.stepWorkflow(t) {
		return
	}
	a.notices = append(a.notices, t)
	a.endTask(t, t.outcome, t.outcome)
}

func (a *agent) stopTask(id string) {
	if i := slices.IndexFunc(a.tasks, func(t *task) bool { return t.id == id }); i >= 0 {
		a.endTask(a.tasks[i], "killed", "stopped")
	}
}

func (a *agent) endTask(t *task, updated, notified string) {
	a.tasks = slices.DeleteFunc(a.tasks, func(other *task) bool { return other == t })
	a.reportEnd(t, updated, notified)
	a.listTasks()
}

// reportEnd writes the two frames that each have their own word for the end of a task.
func (a *agent) reportEnd(t *task, updated, notified string) {
	a.system("task_updated", object{
		"task_id": t.id, "run_id": t.runID, "patch": object{"status": updated, "end_time": time.Now().UnixMilli()},
	})
	frame := object{"status": notified, "output_file": "", "summary": t.description}
	if t.workflow != nil && notified != "stopped" {
		frame["usage"] = t.workflow.usage()
	}
	a.taskFrame("task_notification", t, frame)
}

func (a *agent) taskFrame(subtype string, t *task, frame object) {
	frame["task_id"], frame["run_id"], frame["tool_use_id"] = t.id, t.runID, t.toolUseID
	a.system(subtype, frame)
}

func taskUsage(tokens, toolUses int, started time.Time) object {
	return object{"total_tokens": tokens, "tool_uses": toolUses, "duration_ms": time.Since(started).Milliseconds()}
}

func (a *agent) listTasks() {
	var tasks []object
	for _, t := range a.tasks {
		tasks = append(tasks, object{"task_id": t.id, "run_id": t.runID, "task_type": t.kind, "description": t.description})
	}
	a.system("background_tasks_changed", object{"tasks": tasks})
}
