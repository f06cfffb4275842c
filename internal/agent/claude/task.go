package claude

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// usagePeriodMs spaces the updates that hold nothing but usage, by the task's own elapsed time.
const usagePeriodMs = 1000

// taskFields are the parts of a system frame that tell of a task. Other subtypes use some of the names for other shapes.
type taskFields struct {
	TaskID       string    `json:"task_id"`
	Call         string    `json:"tool_use_id"`
	Backgrounded bool      `json:"is_backgrounded"`
	LastTool     string    `json:"last_tool_name"`
	Description  jsonx.Raw `json:"description"`
	Summary      jsonx.Raw `json:"summary"`
	Usage        jsonx.Raw `json:"usage"`
	Patch        jsonx.Raw `json:"patch"`
	Snapshot     jsonx.Raw `json:"workflow_progress"`
}

type taskUsage struct {
	Tokens    *int64   `json:"total_tokens"`
	ToolUses  *int64   `json:"tool_uses"`
	ElapsedMs *float64 `json:"duration_ms"`
}

func (u taskUsage) tokens() int64 { return *cmp.Or(u.Tokens, new(int64)) }

func (u taskUsage) work() messages.Work {
	w := messages.Work{Tokens: u.Tokens, ToolUses: u.ToolUses}
	if u.ElapsedMs != nil {
		w.ElapsedMs = new(int64(*u.ElapsedMs))
	}
	return w
}

// onTask ignores the tasks that are no subagents, such as shell commands, and those that have ended.
func (t *translator) onTask(f *systemFrame, out *agent.Output) {
	s := find(t.subagents, func(s *subagent) bool {
		return f.Call != "" && s.call == f.Call || f.Call == "" && f.TaskID != "" && s.task == f.TaskID
	})
	if s == nil {
		return
	}
	before := s.usage.tokens()
	s.task = cmp.Or(s.task, f.TaskID)
	s.usage = cmp.Or(lenient[taskUsage](f.Usage), s.usage)
	if f.Subtype != "task_progress" || f.Snapshot != nil || s.usage.tokens() != before { // no frame marks the end of its model calls
		t.readMeter(out)
	}
	patch := lenient[struct {
		Status       string `json:"status"`
		Backgrounded bool   `json:"is_backgrounded"`
	}](f.Patch)
	if !s.background && (f.Backgrounded || patch.Backgrounded) {
		s.background = true
		t.tell(record.KindSubagentProgress, s, record.Subagent{}, out)
	}

	switch status := lenient[string](f.Status); {
	case f.Subtype == "task_progress":
		t.progress(s, &f.taskFields, out)
	case s.workflow && patch.Status == "paused":
		t.end(s, messages.Work{State: messages.WorkCancelled, Reason: "paused"}, out)
	case s.workflow && patch.Status == "killed":
		t.end(s, messages.Work{State: messages.WorkCancelled}, out)
	case f.Subtype != "task_notification":
	case !s.background: // its call's result ends it
		s.stopped = status == "stopped"
	case status == "stopped":
		t.end(s, messages.Work{State: messages.WorkCancelled}, out)
	case status == "failed":
		t.end(s, messages.Work{State: messages.WorkFailed}, out)
	default:
		t.end(s, messages.Work{State: messages.WorkCompleted}, out)
	}
}

func (t *translator) progress(s *subagent, f *taskFields, out *agent.Output) {
	w := s.usage.work()
	if s.workflow {
		w.Action, w.Agents = lenient[string](f.Description), countAgents(f.Snapshot)
	} else {
		w.Action = cmp.Or(lenient[string](f.Summary), f.LastTool)
	}
	// A workflow's action flits between its agents, so there only a snapshot is news.
	if news := w.Agents != nil || !s.workflow && w.Action != s.action; !news && w.ElapsedMs != nil {
		if *w.ElapsedMs < s.quietUntil {
			return
		}
		s.quietUntil = *w.ElapsedMs + usagePeriodMs
	}
	s.action = w.Action
	t.tell(record.KindSubagentProgress, s, record.Subagent{Work: w}, out)
}

// countAgents is nil if there is no snapshot.
func countAgents(snapshot jsonx.Raw) *messages.AgentCounts {
	rows := lenient[[]struct {
		Type      string `json:"type"`
		State     string `json:"state"`
		QueuedAt  any    `json:"queuedAt"`
		StartedAt any    `json:"startedAt"`
		// EndedWithRun tells an agent that was cut off from one that failed, since both are in the state "error".
		EndedWithRun string `json:"endedWithRun"`
	}](snapshot)
	if rows == nil {
		return nil
	}
	var n messages.AgentCounts
	for _, row := range rows {
		switch {
		case row.Type != "workflow_agent":
		case row.State == "done":
			n.Done++
			n.Started++
		case row.EndedWithRun != "" && row.StartedAt == nil:
			n.Queued++
		case row.EndedWithRun != "":
			n.Stopped++
			n.Started++
		case row.State == "error":
			n.Failed++
			if row.StartedAt != nil {
				n.Started++
			}
		case row.QueuedAt != nil && row.StartedAt == nil:
			n.Queued++
		default:
			n.Started++
		}
	}
	return &n
}
