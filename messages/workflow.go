package messages

import "encoding/json"

// The states of a workflow or a subagent.
const (
	WorkRunning      = "running"
	WorkCompleted    = "completed"
	WorkFailed       = "failed"
	WorkCancelled    = "cancelled"
	WorkDisconnected = "disconnected" // its agent's process ended
)

// Work is what an agent has reported about a workflow or a subagent. What it has not reported is zero.
type Work struct {
	State string `json:"state"`
	Name  string `json:"name,omitzero"`
	Task  string `json:"task,omitzero"`
	RunID string `json:"runId,omitzero"`
	// Args and ArgsDigest are both left out, and ArgsHidden is set, if the args may hold a secret.
	// A run that was seen to start with no args has only a digest, which is that of its script.
	Args       json.RawMessage `json:"args,omitzero"`
	ArgsDigest string          `json:"argsDigest,omitzero"`
	ArgsHidden bool            `json:"argsHidden,omitzero"`
	Agents     *AgentCounts    `json:"agents,omitzero"`
	Tokens     *int64          `json:"tokens,omitzero"`
	ToolUses   *int64          `json:"toolUses,omitzero"`
	ElapsedMs  *int64          `json:"elapsedMs,omitzero"`
	// Action is the current step.
	Action string `json:"action,omitzero"`
	Reason string `json:"reason,omitzero"`
}

// AgentCounts counts a workflow's agents.
type AgentCounts struct {
	Done    int `json:"done"`
	Started int `json:"started"`
	Failed  int `json:"failed,omitzero"`
	Queued  int `json:"queued,omitzero"`
	// Stopped counts those that were at work when the workflow was stopped.
	Stopped int `json:"stopped,omitzero"`
}

// Workflow is a row of the list of workflows.
type Workflow struct {
	SessionID  string `json:"sessionId"`
	ChatName   string `json:"chatName"`
	SubagentID string `json:"subagentSessionId"`
	Work       `tstype:",extends"`
	StartedAt  int64 `json:"startedAt"`
	UpdatedAt  int64 `json:"updatedAt"`
	EndedAt    int64 `json:"endedAt,omitzero"`
	// DuplicateOf holds the SubagentID of each other row that runs with the same name and the same known args.
	DuplicateOf []string `json:"duplicateOf,omitempty"`
}

// ListWorkflows lists the workflows of every chat. Result: [WorkflowList].
type ListWorkflows struct {
	// IncludeEnded adds the 50 that ended last.
	IncludeEnded bool `json:"includeEnded,omitzero"`
	// Subscribe asks for [WorkflowsChanged] from now on.
	Subscribe bool `json:"subscribe,omitzero"`
}

// Method implements [Request].
func (ListWorkflows) Method() string { return "_acpmux/workflows" }

// WorkflowList has the running workflows first, and in each group the newest.
type WorkflowList struct {
	Workflows []Workflow `json:"workflows"`
	// Unreachable names the hosts of the fleet whose workflows are missing.
	Unreachable []string `json:"unreachable,omitempty"`
}

// WorkflowsChanged says that the list is worth asking for again. It comes at most four times a second.
type WorkflowsChanged struct{}

// StopWorkflow asks a chat's agent to end a running workflow. Result: [Empty].
type StopWorkflow struct {
	SessionID  string `json:"sessionId"`
	SubagentID string `json:"subagentSessionId"`
}

// Method implements [Request].
func (StopWorkflow) Method() string { return "_acpmux/workflow_stop" }

func (*WorkflowsChanged) event() {}
