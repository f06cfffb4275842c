package record

import (
	"fmt"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The kinds that tell of a chat's agent process.
const (
	KindStarted      = "started"
	KindResumed      = "resumed"
	KindConversation = "conversation"
	KindContextLost  = "context_lost"
	KindExited       = "exited"
	KindStopped      = "stopped"
	KindStderr       = "stderr"
	KindSkipped      = "skipped"
	KindStatus       = "status"
	KindTools        = "tools"
	KindTimers       = "timers"
	KindNote         = "note"
)

var processKinds = []Kind{
	kind[AgentUp](KindStarted, written, noGroup, unheard),
	kind[AgentUp](KindResumed, written, noGroup, unheard),
	kind[Conversation](KindConversation, written, noGroup, unheard),
	kind[ContextLost](KindContextLost, durable, Transcript, unheard),
	kind[Exit](KindExited, written, Transcript, unheard),
	kind[Exit](KindStopped, written, Transcript|Tidying, unheard),
	kind[Diagnostic](KindStderr, written, Noise, unheard),
	kind[Diagnostic](KindSkipped, written, Transcript, unheard),
	kind[Status](KindStatus, written, Tidying, asItself),
	kind[Tools](KindTools, written, Tidying, asItself),
	kind[Timers](KindTimers, written, noGroup, asItself),
	kind[Diagnostic](KindNote, written, Transcript, unheard),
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
	// These say whether it gives unread steers back, restarts MCP servers, and takes grants back while it runs.
	Withdraws  bool `json:"withdraws,omitzero"`
	Reconnects bool `json:"reconnects,omitzero"`
	Revokes    bool `json:"revokes,omitzero"`
	// Forgets is set if no later process can go on with its conversation.
	Forgets bool `json:"forgets,omitzero"`
	// KeepsRejected is set if a prompt that the model did not answer stays in its conversation, and cannot be taken back.
	KeepsRejected bool `json:"keepsRejected,omitzero"`
	// Meters is set if it is sure to say what its model calls cost.
	Meters bool `json:"meters,omitzero"`
	// HostsTools is set if a lead's tools are served beside its translator.
	HostsTools bool `json:"hostsTools,omitzero"`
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
	// OutOfMemory is set after a SIGKILL that was not ours, if the kernel has killed for memory while the process ran.
	OutOfMemory bool `json:"outOfMemory,omitzero"`
}

// How says how the process ended, after "the agent".
func (e *Exit) How() string {
	switch {
	case e.Code != nil:
		return fmt.Sprintf("exited with status %d", *e.Code)
	case e.OutOfMemory:
		return "was ended by " + e.Signal + ", most likely because memory ran out"
	}
	return "was ended by " + e.Signal
}

// Diagnostic is text about the agent that is not part of the conversation.
type Diagnostic struct {
	Text string `json:"text"`
}

// Status is a change of status.
type Status struct {
	Status messages.Status `json:"status"`
}

// Tools is a change in the agent's MCP servers.
type Tools struct {
	Reported    bool                 `json:"reported,omitzero"`
	Reconnected string               `json:"reconnected,omitzero"`
	MCPServers  []messages.MCPServer `json:"mcpServers"`
}

// Timers counts the jobs that the agent has scheduled.
type Timers struct {
	Count int `json:"count"`
}
