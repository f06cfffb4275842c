package messages

import "encoding/json"

// Status is what a chat is doing.
type Status string

// The statuses of a chat.
const (
	StatusIdle         Status = "idle"         // no process; a prompt resumes it
	StatusReady        Status = "ready"        // process up, no turn
	StatusRunning      Status = "running"      // in a turn
	StatusWaiting      Status = "waiting"      // on a permission
	StatusDisconnected Status = "disconnected" // the process died; a prompt resumes it
	StatusClosed       Status = "closed"       // killed; a prompt resumes it
)

// How a turn ended.
const (
	TurnCompleted = "completed"
	TurnCancelled = "cancelled"
	TurnFailed    = "failed"
)

// Summary is a chat's row in the list.
type Summary struct {
	SessionID      string `json:"sessionId"`
	Name           string `json:"name"`
	Harness        string `json:"harness"`
	Family         string `json:"family"`
	Cwd            string `json:"cwd"`
	Status         Status `json:"status"`
	AgentSessionID string `json:"agentSessionId"`
	// AgentPID is the agent's process id while it runs.
	AgentPID  int    `json:"agentPid,omitzero"`
	ParentID  string `json:"parentId"`
	Title     string `json:"title"`
	CreatedAt int64  `json:"createdAt"`
	UpdatedAt int64  `json:"updatedAt"`
	// HeardAt is when the running turn began or the agent last said anything, whichever is later.
	HeardAt       int64    `json:"heardAt,omitzero"`
	LastSeq       int64    `json:"lastSeq"`
	TurnCount     int      `json:"turnCount"`
	Model         string   `json:"model"`
	CurrentModeID string   `json:"currentModeId"`
	Policy        Policy   `json:"policy"`
	Tags          []string `json:"tags"`
	Watching      string   `json:"watching"`
	// Steering reports whether the agent takes messages during a turn.
	Steering           bool   `json:"steering"`
	LastPrompt         string `json:"lastPrompt"`
	Preview            string `json:"preview"`
	Attached           int    `json:"attached"`
	Queued             int    `json:"queued"`
	PendingPermissions int    `json:"pendingPermissions"`
	QueuePaused        bool   `json:"queuePaused"`
	// StateSeq rises on every change of status, turn or permission.
	StateSeq int64 `json:"stateSeq"`
	// Unread is set when a turn ended with nobody looking.
	Unread     bool           `json:"unread"`
	Turn       *Turn          `json:"turn" tstype:"Turn | null,required"`
	LastTurn   *LastTurn      `json:"lastTurn" tstype:"LastTurn | null,required"`
	Queue      []QueuedPrompt `json:"queue"`
	MCPServers []MCPServer    `json:"mcpServers"`
	// Workflows counts those that run, which they may do outside any turn.
	Workflows int `json:"workflows,omitzero"`
	// Activity is what the agent is busy with in place of the model's work, such as "compacting".
	Activity string `json:"activity,omitzero"`
	// Timers counts the jobs that the agent has scheduled. They do not fire while the chat is closed.
	Timers int `json:"timers,omitzero"`
	// Archived is set while the chat is hidden from lists. A search still finds it.
	Archived bool `json:"archived,omitzero"`
	// Fault says why the chat cannot run at present, such as a full disk.
	Fault string `json:"fault,omitzero"`

	// CostUSD is the agent's estimate of all that this chat has spent, and nil while none is known. A fork begins with none.
	CostUSD *float64 `json:"costUsd,omitzero"`
	// CostPartial is set if it has spent more, at a cost that is not known.
	CostPartial bool `json:"costPartial,omitzero"`
	// BudgetUSD is the budget that was set on this chat. Budget is the one with the least left, of all that it spends from.
	BudgetUSD float64 `json:"budgetUsd,omitzero"`
	Budget    *Budget `json:"budget,omitzero"`
	// DrawsOn holds the ids of the other chats whose budgets it spends from.
	DrawsOn []string `json:"drawsOn,omitempty"`
	// OnLimit is empty for a chat that follows the config, and Priority for a normal one.
	OnLimit  OnLimit  `json:"onLimit,omitzero"`
	Priority Priority `json:"priority,omitzero"`
	// WaitsFor, such as [WaitsForLimit], is set while the open turn is held back. The status is then still running.
	WaitsFor string `json:"waitsFor,omitzero"`
	// Limit is what the open turn waits for, or else what has failed the last one.
	Limit *Limit `json:"limit,omitzero"`
	// RetryAt is the end of a [WaitsForBackoff].
	RetryAt int64 `json:"retryAt,omitzero"`
	// CutOff, such as [CutOffByLimit], is set if [ResumeChat] would go on with the last turn.
	CutOff string `json:"cutOff,omitzero"`

	Worktree *Worktree `json:"worktree,omitzero"`
	// BaseCommit is the one at which the chat's work began, if its folder was in a repository.
	BaseCommit string `json:"baseCommit,omitzero"`
	// WorkedAt is when it last landed or tried to, moved, or ended background work outside a turn. It needs a BaseCommit.
	WorkedAt int64 `json:"workedAt,omitzero"`
	// Conflicts are forecast when a turn ends in its repository.
	Conflicts []Conflict `json:"conflicts,omitempty"`

	// Lead is set if its agent has the tools to start helpers. LeadID is the chat from inside which it was made.
	Lead   bool   `json:"lead,omitzero"`
	LeadID string `json:"leadId,omitzero"`
	// Leads holds LeadID, the lead of that and so on, also those that have been deleted since.
	Leads []string `json:"leads,omitempty"`
	// TeamDepth counts the levels up to the first of them that had the tools, which maxTeamDepth bounds.
	TeamDepth int `json:"teamDepth,omitzero"`
	// ResultDue is set from when a helper accepts work for its lead until the lead has the result.
	ResultDue bool `json:"resultDue,omitzero"`
	// HeldFor, such as [HeldForLoop], is set while agents' messages to it wait for the person.
	HeldFor string `json:"heldFor,omitzero"`
	// Exchanges holds the times at which agents have answered one another, in a row and lately, up to the message that it read last.
	Exchanges []int64 `json:"exchanges,omitempty"`
}

// Turn is the turn that runs. One that the agent opened by itself has no PromptID.
type Turn struct {
	TurnID    string `json:"turnId"`
	PromptID  string `json:"promptId"`
	TurnSeq   int64  `json:"turnSeq"`
	StartedAt int64  `json:"startedAt"`
	Client    string `json:"client"`
	Prompt    string `json:"prompt"`
}

// LastTurn is the turn that ended last.
type LastTurn struct {
	TurnID   string `json:"turnId"`
	PromptID string `json:"promptId"`
	// Status is [TurnCompleted], [TurnCancelled] or [TurnFailed].
	Status     string `json:"status"`
	StopReason string `json:"stopReason,omitzero"`
	ErrorText  string `json:"errorText,omitzero"`
	Detail     string `json:"detail,omitzero"`
	EndedAt    int64  `json:"endedAt"`
	// Spend is nil if the agent reported none.
	Spend *Spend `json:"spend,omitzero"`
}

// Detail is everything known about a chat.
type Detail struct {
	Summary           `tstype:",extends"`
	Modes             *Modes          `json:"modes" tstype:"Modes | null,required"`
	ConfigOptions     json.RawMessage `json:"configOptions"`
	Models            []Model         `json:"models"`
	AgentInfo         *Implementation `json:"agentInfo" tstype:"Implementation | null,required"`
	AgentCapabilities json.RawMessage `json:"agentCapabilities"`
	// Usage is the agent's latest usage_update.
	Usage   json.RawMessage     `json:"usage"`
	Pending []PendingPermission `json:"pending"`
	Steers  []UnreadSteer       `json:"steers"`
	Grants  []Grant             `json:"grants,omitempty"`
	// Withdraws reports whether the agent gives unread steers back.
	Withdraws bool `json:"withdraws"`
	// ContextBreakdown is nil until the agent has given one.
	ContextBreakdown *ContextBreakdown `json:"contextBreakdown" tstype:"ContextBreakdown | null,required"`
	// FolderGone is set while Cwd is not there. [SetCwd] mends that.
	FolderGone bool `json:"folderGone,omitzero"`
	// Cut is set if what the agent says of itself, or the queue, was too large to send whole.
	Cut bool `json:"cut,omitzero"`
}

// Modes lists the modes an agent offers.
type Modes struct {
	CurrentModeID  string `json:"currentModeId"`
	AvailableModes []Mode `json:"availableModes"`
}

// Mode is one way of working, such as planning.
type Mode struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description,omitzero"`
}

// Model is one model an agent offers.
type Model struct {
	ModelID     string `json:"modelId"`
	Name        string `json:"name"`
	Description string `json:"description,omitzero"`
}
