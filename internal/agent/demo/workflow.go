package demo

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

const (
	// atOnce is how many of a workflow's agents run together.
	atOnce = 2
	// What each finished agent of a workflow adds to its usage.
	agentTokens, agentToolUses = 8400, 3
	maxWorkers                 = 100
)

// workflow is a pretended run: workers, of which the first fail, then one agent that sums up.
type workflow struct {
	workers, failing int
	throws           bool
	price            float64 // of each agent
	started          time.Time
	stepTime         time.Duration
	finished         int // agents, one each step
}

func (a *agent) startWorkflow(arg string) {
	words, args, hasArgs := strings.Cut(arg, "{")
	name, words := firstWord(words)
	name = cmp.Or(name, "review")
	options := map[string]string{"secs": "20"}
	for field := range strings.FieldsSeq(words) {
		key, value, _ := strings.Cut(field, "=")
		options[key] = value
	}
	input := object{"name": name}
	if hasArgs {
		var parsed object
		if err := jsonx.Unmarshal([]byte("{"+args), &parsed); err != nil {
			a.say("The args of WORKFLOW are not a JSON object: " + err.Error())
			return
		}
		input["args"] = parsed
	}
	w := &workflow{workers: min(number(options["agents"], 3), maxWorkers), failing: number(options["fail"], 0)}
	w.stepTime = seconds(options["secs"]) / time.Duration(w.workers+1)

	w.throws, w.price = number(options["throw"], 0) > 0, amount(options["cost"], agentCost)
	a.call(a.launch(w, name, "Pretend to run "+name, input))
}

// launch is the call that starts a workflow in the background.
func (a *agent) launch(w *workflow, name, description string, input object) tool {
	return tool{name: "Workflow", input: input, run: func(c toolCall) (string, any) {
		w.started = time.Now().Add(-time.Duration(w.finished) * w.stepTime)
		t := newTask("local_workflow", c.id, description, w.stepTime)
		t.workflow = w
		if w.throws {
			t.outcome = "failed"
		}
		a.addTask(t)
		a.taskFrame("task_started", t, object{"description": t.description, "task_type": t.kind, "workflow_name": name})
		a.reportProgress(t)
		return "Workflow launched in background. Task ID: " + t.id, object{
			"status": "async_launched", "taskId": t.id, "taskType": t.kind, "workflowName": name,
			"runId": "wf_" + newID()[:12], "summary": t.description,
		}
	}}
}

// stepWorkflow finishes one agent, and reports whether any is left.
func (a *agent) stepWorkflow(t *task) bool {
	w := t.workflow
	w.finished++
	a.charge(agentUsage(w.price))
	a.reportProgress(t)
	t.due = t.due.Add(w.stepTime)
	return w.finished <= w.workers
}

func (a *agent) reportProgress(t *task) {
	w := t.workflow
	phases := []string{"Work", "Sum up"}
	var snapshot []object
	for i, title := range phases {
		snapshot = append(snapshot, object{"type": "workflow_phase", "index": i + 1, "title": title})
	}
	var action string
	for i := range max(w.workers, min(w.finished, w.workers)+1) {
		phase, label := 0, fmt.Sprint("worker-", i+1)
		if i == w.workers {
			phase, label = 1, "summary"
		}
		row := object{
			"type": "workflow_agent", "index": i + 1, "label": label, "phaseIndex": phase + 1, "phaseTitle": phases[phase],
			"state": w.stateOf(i), "queuedAt": w.started.UnixMilli(),
		}
		if i < w.finished+atOnce {
			row["startedAt"], action = w.started.UnixMilli(), phases[phase]+": "+label
		}
		snapshot = append(snapshot, row)
	}
	a.taskFrame("task_progress", t, object{"description": action, "summary": t.description, "usage": w.usage(), "workflow_progress": snapshot})
}

func (w *workflow) stateOf(agent int) string {
	switch {
	case agent >= w.finished:
		return "start"
	case agent < min(w.failing, w.workers):
		return "error"
	default:
		return "done"
	}
}

func (w *workflow) usage() object {
	return taskUsage(agentTokens*w.finished, agentToolUses*w.finished, w.started)
}
