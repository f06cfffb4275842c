// Package record defines the kinds of record in a chat's log and what each one holds.
package record

import (
	"slices"
	"strings"
)

// Directions.
const (
	DirIn  = "in"
	DirMux = "mux"
)

// The daemon's own kinds, each with its payload.
const (
	KindCreated            = "created"             // Created
	KindForked             = "forked"              // Forked
	KindStarted            = "started"             // AgentUp, on a new conversation
	KindResumed            = "resumed"             // AgentUp
	KindConversation       = "conversation"        // Conversation
	KindContextLost        = "context_lost"        // ContextLost
	KindExited             = "exited"              // Exit
	KindStopped            = "stopped"             // Exit
	KindStderr             = "stderr"              // Diagnostic
	KindSkipped            = "skipped"             // Diagnostic
	KindStatus             = "status"              // Status
	KindUserMessage        = "user_message"        // Message
	KindQueued             = "queued"              // Message
	KindDequeued           = "dequeued"            // Left
	KindQueueRemoved       = "queue_removed"       // Left
	KindQueueUpdated       = "queue_updated"       // Message
	KindQueueOrder         = "queue_order"         // QueueOrder
	KindSteerRead          = "steer_read"          // SteerEnd
	KindSteerWithdrawn     = "steer_withdrawn"     // SteerEnd
	KindFailover           = "failover"            // Failover
	KindQueuePaused        = "queue_paused"        // QueuePaused
	KindQueueResumed       = "queue_resumed"       // QueueResumed
	KindTurnStarted        = "turn_started"        // TurnStarted
	KindTurnEnd            = "turn_end"            // TurnEnd
	KindTurnError          = "turn_error"          // TurnError
	KindTurnResult         = "turn_result"         // TurnResult
	KindRetry              = "retry"               // Retry
	KindPermissionRequest  = "permission_request"  // messages.PendingPermission
	KindPermissionAuto     = "permission_auto"     // PermissionAuto
	KindPermissionDecision = "permission_decision" // PermissionDecision
	KindMode               = "mode"                // Mode
	KindModel              = "model"               // Model
	KindConfig             = "config"              // Config
	KindPolicy             = "policy"              // Policy
	KindRenamed            = "renamed"             // Renamed
	KindTools              = "tools"               // Tools
	KindAdopted            = "adopted"             // Adopted
	KindWatchStarted       = "watch_started"       // WatchStarted
	KindWatchTakenOver     = "watch_taken_over"    // Adopted
	KindSourceRead         = "source_read"         // Cursor
)

// The kinds of agent update that the daemon itself looks at. See [Update].
const (
	KindMessageChunk     = "agent_message_chunk"
	KindThoughtChunk     = "agent_thought_chunk"
	KindToolCall         = "tool_call"
	KindToolCallUpdate   = "tool_call_update"
	KindPlan             = "plan"
	KindUsage            = "usage_update"
	KindCommands         = "available_commands_update"
	KindCurrentMode      = "current_mode_update"
	KindConfigOptions    = "config_option_update"
	KindSubagentSpawned  = "subagent_spawned"
	KindSubagentProgress = "subagent_progress"
	KindSubagentState    = "subagent_state_update"
	KindSessionInfo      = "session_info_update"
)

// Kinds filters records by exact kind or by the groups all, mux, wire and transcript.
// An empty filter passes everything.
type Kinds []string

// Match reports whether a record passes the filter.
func (k Kinds) Match(dir, kind string) bool {
	return len(k) == 0 || slices.ContainsFunc(k, func(want string) bool {
		switch want {
		case "all":
			return true
		case "mux":
			return dir == DirMux
		case "wire":
			return dir != DirMux
		case "transcript":
			return inTranscript(dir, kind)
		}
		return want == kind
	})
}

func inTranscript(dir, kind string) bool {
	switch kind {
	case KindUserMessage, KindQueued, KindDequeued, KindQueueRemoved, KindTurnStarted, KindTurnResult,
		KindPermissionRequest, KindPermissionAuto, KindPermissionDecision, KindExited, KindStopped,
		KindMode, KindModel, KindForked, KindContextLost, KindRetry, KindSkipped, KindSteerRead, KindSteerWithdrawn, KindFailover,
		KindAdopted, KindWatchStarted, KindWatchTakenOver:
		return true
	case KindUsage, KindCommands, KindCurrentMode, KindConfigOptions:
		return false
	}
	return dir == DirIn && !strings.HasSuffix(kind, ".replay")
}
