package claude

import (
	"cmp"
	"fmt"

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
	compactionFields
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
}

// own leaves out the frames of subagents.
func own(on func(*translator, *systemFrame, *agent.Output)) func(*translator, *systemFrame, *agent.Output) {
	return func(t *translator, f *systemFrame, out *agent.Output) {
		if f.Parent == "" {
			on(t, f, out)
		}
	}
}

func (t *translator) onInit(f *systemFrame, out *agent.Output) {
	t.turn.running = true
	t.release.capabilities, t.release.begun = lenient[[]string](f.Capabilities), true
	t.conversationIs(f.SessionID, f.Model, out)
	t.modeIs(f.PermissionMode, out)
	t.serversAre(f.Servers, out)
}

func (t *translator) onStatus(f *systemFrame, out *agent.Output) {
	t.modeIs(f.PermissionMode, out)
	switch status := lenient[string](f.Status); {
	case status == "requesting":
		t.modelWorks(out)
		t.turn.calling = true
		t.cutTurn(out)
	case status == compacting:
		t.announceTurn(out)
		t.busyWith(compacting, out)
	case f.CompactResult != "":
		t.compactionEnded(&f.compactionFields, out)
	}
}

func (t *translator) onRetry(f *systemFrame, out *agent.Output) {
	t.announceTurn(out)
	t.retractUnconfirmed(out)
	cause := cmp.Or(lenient[string](f.Error), "unknown")
	if f.ErrorStatus != 0 {
		cause = fmt.Sprintf("%s (HTTP %d)", cause, f.ErrorStatus)
	}
	out.Emit(agent.Retrying{Attempt: f.Attempt, MaxAttempts: f.MaxRetries, DelayMs: int64(f.DelayMs), Error: cause})
}

func (t *translator) onTasksChanged(f *systemFrame, out *agent.Output) {
	if len(f.Tasks) != t.reported.tasks {
		t.reported.tasks = len(f.Tasks)
		out.Emit(agent.Background{Tasks: len(f.Tasks)})
	}
}

func (t *translator) onCommandsChanged(f *systemFrame, out *agent.Output) {
	t.listCommands(f.Commands, out)
}

// conversationIs says nothing before the first turn, when there is no transcript to resume yet.
func (t *translator) conversationIs(id, model string, out *agent.Output) {
	now := agent.Conversation{AgentSessionID: id, Model: cmp.Or(model, t.reported.conversation.Model)}
	if id != "" && now != t.reported.conversation {
		t.reported.conversation = now
		out.Emit(now)
	}
}
