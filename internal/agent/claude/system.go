package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// reported is what the chat was last told, since Claude Code repeats it every turn.
type reported struct {
	conversation agent.Conversation
	// servers is nil until the first report.
	servers agent.Servers
	tasks   int
	// The process may have timers if it came with some, or since the call scheduledBy.
	restoredTimers bool
	scheduledBy    string
}

type systemFrame struct {
	taskFields
	Subtype        string               `json:"subtype"`
	SessionID      string               `json:"session_id"`
	Parent         string               `json:"parent_tool_use_id"`
	Model          string               `json:"model"`
	PermissionMode string               `json:"permissionMode"`
	Servers        []messages.MCPServer `json:"mcp_servers"`
	Capabilities   jsonx.Raw            `json:"capabilities"`
	Status         jsonx.Raw            `json:"status"`
	Tasks          []struct{}           `json:"tasks"`
	Commands       []slashCommand       `json:"commands"`

	Attempt     int       `json:"attempt"`
	MaxRetries  int       `json:"max_retries"`
	DelayMs     float64   `json:"retry_delay_ms"`
	ErrorStatus int       `json:"error_status"`
	Error       jsonx.Raw `json:"error"`

	Compaction struct {
		PostTokens int64 `json:"post_tokens"`
	} `json:"compact_metadata"`
}

func (t *translator) onSystem(f *systemFrame, out *agent.Output) {
	if strings.HasPrefix(f.Subtype, "task_") {
		t.onTask(f, out)
		return
	}
	if f.Parent != "" {
		return
	}
	switch f.Subtype {
	case "init":
		t.turn.running = true
		t.sendsNow = slices.Contains(lenient[[]string](f.Capabilities), "interrupt_send_now_v1")
		t.conversationIs(f.SessionID, f.Model, out)
		t.modeIs(f.PermissionMode, out)
		t.serversAre(f.Servers, out)
	case "status":
		t.modeIs(f.PermissionMode, out)
		if lenient[string](f.Status) == "requesting" {
			t.announceTurn(out)
		}
	case "api_retry":
		t.announceTurn(out)
		cause := cmp.Or(lenient[string](f.Error), "unknown")
		if f.ErrorStatus != 0 {
			cause = fmt.Sprintf("%s (HTTP %d)", cause, f.ErrorStatus)
		}
		out.Emit(agent.Retrying{Attempt: f.Attempt, MaxAttempts: f.MaxRetries, DelayMs: int64(f.DelayMs), Error: cause})
	case "background_tasks_changed":
		if len(f.Tasks) != t.reported.tasks {
			t.reported.tasks = len(f.Tasks)
			out.Emit(agent.Background{Tasks: len(f.Tasks)})
		}
	case "commands_changed":
		t.listCommands(f.Commands, out)
	case "compact_boundary":
		t.contextTokens = tokens{Input: f.Compaction.PostTokens}
	}
}

// conversationIs says nothing before the first turn, when there is no transcript to resume yet.
func (t *translator) conversationIs(id, model string, out *agent.Output) {
	now := agent.Conversation{AgentSessionID: id, Model: cmp.Or(model, t.reported.conversation.Model)}
	if id != "" && now != t.reported.conversation {
		t.reported.conversation = now
		out.Emit(now)
	}
}
