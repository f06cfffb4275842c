package claude

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// subagent is a subagent or a workflow that has not ended.
type subagent struct {
	// call is the id of the call that started it, and parent that of the subagent which made the call.
	call, parent string
	// task is Claude Code's id for it, once it runs.
	task                 string
	workflow, background bool
	// launched is set once its call has returned and left it running.
	launched bool
	// stopped is set if it was stopped while its call still waits.
	stopped bool
	// unpaid is set once it has been told to stop for want of allowance.
	unpaid bool

	// args holds only what is told of a workflow's args.
	args              messages.Work
	runID, scriptPath string
	usage             taskUsage
	action            string
	// quietUntil is the elapsed time before which usage alone is not worth an update.
	quietUntil int64
}

func (t *translator) subagentID(call string) string { return t.launch.Chat + "/" + call }

func (t *translator) subagentOf(call string) *subagent {
	return find(t.subagents, func(s *subagent) bool { return s.call == call })
}

// tell emits an event about s, which runs unless the event says otherwise.
func (t *translator) tell(kind string, s *subagent, event record.Subagent, out *agent.Output) {
	event.ID, event.State, event.Background = t.subagentID(s.call), cmp.Or(event.State, messages.WorkRunning), s.background
	if s.parent != "" {
		event.Parent = new(t.subagentID(s.parent))
	}
	if s.workflow {
		event.Kind = record.WorkflowKind
	}
	out.Emit(agent.Update(event.Update(kind)))
}

// spawn does nothing for a call of any other tool.
func (t *translator) spawn(b *block, parent string, out *agent.Output) {
	workflow := b.Name == "Workflow"
	if !workflow && b.Name != "Task" && b.Name != "Agent" || t.subagentOf(b.ID) != nil {
		return
	}
	in := lenient[input](b.Input)
	s := &subagent{call: b.ID, parent: parent, workflow: workflow, background: workflow || lenient[bool](in["run_in_background"])}
	event := record.Subagent{ToolCallID: b.ID}
	if workflow {
		s.args, event.Name = argsOf(in), "Workflow"
	} else {
		event.Task, event.Prompt = lenient[string](in["description"]), lenient[string](in["prompt"])
		event.Name = cmp.Or(lenient[string](in["name"]), event.Task)
		if kind := lenient[string](in["subagent_type"]); kind != record.WorkflowKind { // or it would be listed as one
			event.Kind = kind
		}
	}
	t.subagents = append(t.subagents, s)
	t.tell(record.KindSubagentSpawned, s, event, out)
}

type launchResult struct {
	Status     string    `json:"status"`
	Task       string    `json:"taskId"`
	Name       string    `json:"workflowName"`
	Summary    string    `json:"summary"`
	RunID      string    `json:"runId"`
	ScriptPath string    `json:"scriptPath"`
	Error      jsonx.Raw `json:"error"`
}

// onSpawnResult takes a tool result, which ends a foreground subagent and only launches any other.
func (t *translator) onSpawnResult(b *block, detail jsonx.Raw, outcome string, out *agent.Output) {
	s := t.subagentOf(b.ToolUseID)
	if s == nil {
		return
	}
	r := lenient[launchResult](detail)
	s.background = s.background || r.Status == "async_launched"
	s.task, s.runID, s.scriptPath = cmp.Or(s.task, r.Task), r.RunID, r.ScriptPath
	failed := b.IsError || s.workflow && lenient[any](r.Error) != nil
	if s.workflow && !b.IsError {
		event := record.Subagent{Work: s.args, ScriptPath: r.ScriptPath}
		event.Name, event.Task, event.RunID = r.Name, r.Summary, r.RunID
		t.tell(record.KindSubagentProgress, s, event, out)
	}
	switch {
	case s.stopped || failed && (outcome != "" || t.turn.cancelled || t.turn.hurried):
		t.end(s, messages.Work{State: messages.WorkCancelled}, out)
	case failed:
		t.end(s, messages.Work{State: messages.WorkFailed}, out)
	case !s.workflow && (!s.background || r.Status == "completed"):
		t.end(s, messages.Work{State: messages.WorkCompleted}, out)
	default:
		s.launched = true
	}
}

func (t *translator) end(s *subagent, outcome messages.Work, out *agent.Output) {
	t.subagents = slices.DeleteFunc(t.subagents, func(other *subagent) bool { return other == s })
	t.endForeground(s.call, out)
	if outcome.State == messages.WorkCancelled && s.task != "" {
		t.callCutOff(out)
	}
	if s.usage != (taskUsage{}) || s.runID != "" {
		last := record.Subagent{Work: s.usage.work(), ScriptPath: s.scriptPath}
		last.RunID = s.runID
		t.tell(record.KindSubagentProgress, s, last, out)
	}
	t.tell(record.KindSubagentState, s, record.Subagent{Work: outcome}, out)
}

// endForeground cancels what cannot outlive the subagent of the call parent or, if that is empty, the turn.
func (t *translator) endForeground(parent string, out *agent.Output) {
	for {
		s := find(t.subagents, func(s *subagent) bool {
			detached := s.launched || s.background && s.task != ""
			return s.parent == parent && !detached
		})
		if s == nil {
			return
		}
		t.end(s, messages.Work{State: messages.WorkCancelled}, out)
	}
}

func stopTask(id string) jsonx.Object { return jsonx.Object{"subtype": "stop_task", "task_id": id} }

func (t *translator) stopSubagent(c agent.StopSubagent, out *agent.Output) {
	switch s := find(t.subagents, func(s *subagent) bool { return t.subagentID(s.call) == c.ID }); {
	case s == nil:
		out.Emit(agent.Answered{Key: c.Key, Err: &messages.Error{
			Code: messages.CodeNotFound, Message: "no workflow or subagent " + strconv.Quote(c.ID) + " is running",
		}})
	case s.task == "":
		out.Emit(agent.Answered{Key: c.Key, Err: invalid(strconv.Quote(c.ID) + " has not started yet: deny its permission request, or cancel the turn")})
	default:
		t.request(stopTask(s.task), func(r reply, out *agent.Output) {
			if r.failed() {
				out.Emit(agent.Answered{Key: c.Key, Err: r.failure()})
				return
			}
			out.Emit(done(c.Key))
		}, out)
	}
}
