package record

import (
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Created opens a log.
type Created struct {
	SessionID string               `json:"sessionId"`
	Name      string               `json:"name"`
	Harness   string               `json:"harness"`
	Family    string               `json:"family"`
	Cwd       string               `json:"cwd"`
	Policy    messages.Policy      `json:"policy"`
	Model     string               `json:"model,omitzero"`
	Mode      string               `json:"modeId,omitzero"`
	Effort    string               `json:"effort,omitzero"`
	Tags      []string             `json:"tags,omitempty"`
	Config    map[string]jsonx.Raw `json:"config,omitempty"`
	// Source is set for a chat that is adopted or watched.
	Source *Source `json:"source,omitzero"`
}

// Forked follows the records copied from a parent. What waited or ran there stays there.
type Forked struct {
	Created
	ParentID   string `json:"parentId"`
	ParentName string `json:"parentName"`
	// From is the agent's conversation to copy, up to its own mark At.
	From string `json:"from,omitzero"`
	At   string `json:"at,omitzero"`
}

// AgentUp describes an agent process that has answered.
type AgentUp struct {
	AgentSessionID    string                   `json:"agentSessionId"`
	PID               int                      `json:"pid,omitzero"`
	AgentInfo         *messages.Implementation `json:"agentInfo,omitzero"`
	AgentCapabilities jsonx.Raw                `json:"agentCapabilities,omitzero"`
	Modes             *messages.Modes          `json:"modes,omitzero"`
	Models            []messages.Model         `json:"models,omitempty"`
	ConfigOptions     jsonx.Raw                `json:"configOptions,omitzero"`
	Steering          bool                     `json:"steering,omitzero"`
	// Withdraws and Reconnects say whether it gives unread steers back, and restarts MCP servers.
	Withdraws  bool `json:"withdraws,omitzero"`
	Reconnects bool `json:"reconnects,omitzero"`
}

// Conversation says that the agent keeps a conversation under this id, which later starts resume.
type Conversation struct {
	AgentSessionID string `json:"agentSessionId"`
	// Model is what the agent really uses, which may differ from the alias it was given.
	Model string `json:"model,omitzero"`
}

// ContextLost says that the agent starts anew, without the turns before.
type ContextLost struct {
	Reason string `json:"reason"`
}

// Exit is the end of an agent process. Code is nil after a signal.
type Exit struct {
	Code   *int   `json:"code"`
	Signal string `json:"signal,omitzero"`
	Reason string `json:"reason,omitzero"`
}

// Diagnostic is text about the agent that is not part of the conversation.
type Diagnostic struct {
	Text string `json:"text"`
}

// Status is a change of status.
type Status struct {
	Status messages.Status `json:"status"`
}

// Message is a prompt, as it is queued or given to the agent.
type Message struct {
	Text      string           `json:"text"`
	Prompt    []messages.Block `json:"prompt"`
	Client    string           `json:"client"`
	PromptID  string           `json:"promptId"`
	TurnID    string           `json:"turnId"`
	Steer     bool             `json:"steer,omitzero"`
	Images    []messages.Image `json:"images,omitempty"`
	Position  int              `json:"position,omitzero"`
	FromAgent bool             `json:"fromAgent,omitzero"`
	Held      bool             `json:"held,omitzero"`
	// MaybeRead marks a steer whose agent may have read it just before a crash.
	MaybeRead bool        `json:"maybeRead,omitzero"`
	Meta      MessageMeta `json:"_meta,omitzero"`
	// Line is its line in the list, given where that depended on which other chats there were.
	Line string `json:"line,omitzero"`
}

// MessageMeta names a prompt's sender when that is not the person.
type MessageMeta struct {
	Provenance *messages.Provenance `json:"provenance,omitzero"`
}

// Left is a prompt leaving the queue. Queued counts those that still wait.
type Left struct {
	PromptID  string `json:"promptId"`
	TurnID    string `json:"turnId"`
	Queued    int    `json:"queued"`
	MaybeRead bool   `json:"maybeRead,omitzero"`
}

// QueueOrder is the queue after PromptID has moved. Next also releases that prompt, if it was held.
type QueueOrder struct {
	PromptID string   `json:"promptId"`
	Order    []string `json:"order"`
	Next     bool     `json:"next,omitzero"`
}

// SteerEnd is a steer that was read, in the turn TurnID, or withdrawn.
type SteerEnd struct {
	PromptID string `json:"promptId"`
	TurnID   string `json:"turnId"`
	// Prompt is given for a withdrawn steer, so that a client can restore it.
	Prompt []messages.Block `json:"prompt,omitempty"`
}

// Failover moves a chat to another harness, or with Back returns it.
type Failover struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Reason string `json:"reason"`
	TurnID string `json:"turnId"`
	Back   bool   `json:"back,omitzero"`
	// These hold on the harness To.
	Family string               `json:"family"`
	Model  string               `json:"model,omitzero"`
	Mode   string               `json:"modeId,omitzero"`
	Effort string               `json:"effort,omitzero"`
	Config map[string]jsonx.Raw `json:"config,omitempty"`
	// AgentSessionID is the conversation that a chat returns to.
	AgentSessionID string `json:"agentSessionId,omitzero"`
}

// QueuePaused holds the prompts that wait.
type QueuePaused struct {
	TurnID string   `json:"turnId"`
	Held   []string `json:"held"`
}

// QueueResumed releases the held prompts.
type QueueResumed struct {
	Queued int `json:"queued"`
}

// TurnStarted is the mark that a prompt may have reached the agent.
type TurnStarted struct {
	Prompt   string `json:"prompt"`
	Client   string `json:"client"`
	PromptID string `json:"promptId,omitzero"`
	TurnID   string `json:"turnId"`
}

// TurnEnd precedes the result of a turn that did not fail.
type TurnEnd struct {
	StopReason string `json:"stopReason"`
	TurnID     string `json:"turnId"`
	TurnSeq    int64  `json:"turnSeq"`
	// AgentMark is the agent's own name for this point, at which a fork can cut its conversation.
	AgentMark string `json:"agentMark,omitzero"`
}

// TurnError precedes the result of a turn that failed.
type TurnError struct {
	Error   string `json:"error"`
	Code    int    `json:"code"`
	TurnID  string `json:"turnId"`
	TurnSeq int64  `json:"turnSeq"`
}

// TurnResult is a turn's one ending.
type TurnResult struct {
	Status      string `json:"status"`
	StopReason  string `json:"stopReason,omitzero"`
	TurnID      string `json:"turnId"`
	TurnSeq     int64  `json:"turnSeq"`
	PromptID    string `json:"promptId,omitzero"`
	Detail      string `json:"detail,omitzero"`
	Error       string `json:"error,omitzero"`
	Code        int    `json:"code,omitzero"`
	ErrorText   string `json:"errorText,omitzero"`
	ErrorCode   int    `json:"errorCode,omitzero"`
	ErrorSource string `json:"errorSource,omitzero"`
}

// Retry says that the agent's model call failed and will be tried again.
type Retry struct {
	Attempt     int    `json:"attempt"`
	MaxAttempts int    `json:"maxAttempts"`
	DelayMs     int64  `json:"delayMs"`
	Error       string `json:"error"`
}

// PermissionAuto is a request that the policy answered.
type PermissionAuto struct {
	PermissionID string                     `json:"permissionId"`
	Request      messages.PermissionRequest `json:"request"`
	Policy       messages.Policy            `json:"policy"`
	OptionID     string                     `json:"optionId,omitzero"`
	Cancelled    bool                       `json:"cancelled,omitzero"`
}

// PermissionDecision closes a pending request.
type PermissionDecision struct {
	PermissionID string            `json:"permissionId"`
	Outcome      Outcome           `json:"outcome"`
	Answers      map[string]string `json:"answers,omitempty"`
	Client       string            `json:"client,omitzero"`
}

// Outcome is "selected", with the option, or "cancelled".
type Outcome struct {
	Outcome  string `json:"outcome"`
	OptionID string `json:"optionId,omitzero"`
}

// Mode is a change of mode.
type Mode struct {
	ModeID string `json:"modeId"`
}

// Model is a change of model.
type Model struct {
	ModelID string `json:"modelId"`
}

// Config is a change of one of the agent's options.
type Config struct {
	ConfigID string    `json:"configId"`
	Value    jsonx.Raw `json:"value"`
}

// Policy is a change of permission policy.
type Policy struct {
	Policy messages.Policy `json:"policy"`
}

// Renamed is a change of name.
type Renamed struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Tools is a change in the agent's MCP servers.
type Tools struct {
	Reported    bool                 `json:"reported,omitzero"`
	Reconnected string               `json:"reconnected,omitzero"`
	MCPServers  []messages.MCPServer `json:"mcpServers"`
}
