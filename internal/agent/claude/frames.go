package claude

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

// A reading is what becomes of one kind of frame: it is read, or passed over for a reason.
type reading struct {
	read   func(t *translator, line []byte, out *agent.Output)
	reason string
}

func by[Frame any](on func(*translator, *Frame, *agent.Output)) reading {
	return reading{read: func(t *translator, line []byte, out *agent.Output) {
		var frame Frame
		if jsonx.Unmarshal(line, &frame) != nil {
			noise(line, out)
			return
		}
		on(t, &frame, out)
	}}
}

func passed(reason string) reading { return reading{reason: reason} }

var (
	notAskedFor = passed("it comes only to a host that asks for it, and we do not")
	ofRemoteUse = passed("it concerns a session that is run from the cloud")
	hostsOwn    = passed("a host sends it, and Claude Code does not")
)

// frames has every kind of frame, by its type and, for a system frame or a control request, its subtype.
var frames = map[string]reading{
	"stream_event":           by((*translator).onStreamEvent),
	"assistant":              by((*translator).onAssistant),
	"user":                   by((*translator).onUser),
	"result":                 by((*translator).onResult),
	"command_lifecycle":      by((*translator).onLifecycle),
	"control_response":       by((*translator).onReply),
	"control_cancel_request": by((*translator).onRequestCancelled),
	"conversation_reset":     by((*translator).onCleared),
	"rate_limit_event":       by((*translator).onRateLimit),
	"auth_status":            by((*translator).onAuthStatus),
	"active_goal":            by((*translator).onGoal),
	"keep_alive":             passed("it says nothing"),
	"tool_progress":          passed("it only counts seconds, and the call's row shows that it runs"),
	"tool_use_summary":       passed("it sums up calls that each have a row"),
	"prompt_suggestion":      notAskedFor,

	"system/init":                      by(own((*translator).onInit)),
	"system/status":                    by(own((*translator).onStatus)),
	"system/api_retry":                 by(own((*translator).onRetry)),
	"system/background_tasks_changed":  by(own((*translator).onTasksChanged)),
	"system/commands_changed":          by(own((*translator).onCommandsChanged)),
	"system/compact_boundary":          by(own((*translator).onCompacted)),
	"system/task_started":              by((*translator).onTask),
	"system/task_progress":             by((*translator).onTask),
	"system/task_updated":              by((*translator).onTask),
	"system/task_notification":         by((*translator).onTask),
	"system/informational":             by((*translator).onInformational),
	"system/notification":              by((*translator).onNotification),
	"system/local_command_output":      by((*translator).onCommandOutput),
	"system/model_refusal_fallback":    by((*translator).onFallback),
	"system/memory_recall":             by((*translator).onRecall),
	"system/session_writes_lost":       by((*translator).onWritesLost),
	"system/hook_response":             by((*translator).onHookResponse),
	"system/elicitation_complete":      by((*translator).onElicitationComplete),
	"system/hook_started":              passed("only a hook's outcome bears on the chat"),
	"system/hook_progress":             passed("only a hook's outcome bears on the chat"),
	"system/model_refusal_no_fallback": passed("the turn fails, and its result says why"),
	"system/permission_denied":         passed("the call's row says that it was rejected, and why"),
	"system/thinking_tokens":           passed("it is an estimate, and the result has the count"),
	"system/session_state_changed":     passed("a workflow keeps it running, so the results say better when a turn ends"),
	"system/session_title_changed":     passed("a chat has a name of its own"),
	"system/control_request_progress":  notAskedFor,
	"system/plugin_install":            notAskedFor,
	"system/mirror_error":              notAskedFor,
	"system/files_persisted":           ofRemoteUse,
	"system/worker_shutting_down":      ofRemoteUse,

	"control_request/can_use_tool":        by(request((*translator).askPermission)),
	"control_request/elicitation":         by(request((*translator).elicit)),
	"control_request/hook_callback":       by(request((*translator).onGate)),
	"control_request/mcp_message":         by(request((*translator).onToolMessage)),
	"control_request/request_user_dialog": notAskedFor,

	"control_request/apply_flag_settings":     hostsOwn,
	"control_request/background_tasks":        hostsOwn,
	"control_request/cancel_async_message":    hostsOwn,
	"control_request/file_suggestions":        hostsOwn,
	"control_request/get_binary_version":      hostsOwn,
	"control_request/get_context_usage":       hostsOwn,
	"control_request/get_hooks_listing":       hostsOwn,
	"control_request/get_session_cost":        hostsOwn,
	"control_request/get_settings":            hostsOwn,
	"control_request/get_task_output":         hostsOwn,
	"control_request/get_usage":               hostsOwn,
	"control_request/initialize":              hostsOwn,
	"control_request/interrupt":               hostsOwn,
	"control_request/list_models":             hostsOwn,
	"control_request/list_permission_rules":   hostsOwn,
	"control_request/mcp_call":                hostsOwn,
	"control_request/mcp_read_resource":       hostsOwn,
	"control_request/mcp_reconnect":           hostsOwn,
	"control_request/mcp_set_servers":         hostsOwn,
	"control_request/mcp_status":              hostsOwn,
	"control_request/mcp_toggle":              hostsOwn,
	"control_request/read_file":               hostsOwn,
	"control_request/register_repo_root":      hostsOwn,
	"control_request/reload_output_styles":    hostsOwn,
	"control_request/reload_plugins":          hostsOwn,
	"control_request/reload_skills":           hostsOwn,
	"control_request/rename_session":          hostsOwn,
	"control_request/rewind_files":            hostsOwn,
	"control_request/seed_read_state":         hostsOwn,
	"control_request/set_color":               hostsOwn,
	"control_request/set_has_subscribers":     hostsOwn,
	"control_request/set_max_thinking_tokens": hostsOwn,
	"control_request/set_model":               hostsOwn,
	"control_request/set_permission_mode":     hostsOwn,
	"control_request/stop_task":               hostsOwn,
	"control_request/update_settings":         hostsOwn,
}

func (t *translator) decode(line []byte, out *agent.Output) {
	kind := frameKind(line)
	switch reading, known := frames[kind]; {
	case kind == "":
		noise(line, out)
	case reading.read != nil:
		reading.read(t, line, out)
	default:
		if !known {
			t.trace("frame", kind, out)
		}
		if subtype, waits := strings.CutPrefix(kind, "control_request/"); waits {
			decline(lenient[requestFrame](line).RequestID, subtype, out)
		}
	}
}

// frameKind is empty for a line that is not a frame.
func frameKind(line []byte) string {
	kind := frameType(line)
	if kind != "system" && kind != "control_request" {
		return kind
	}
	type labelled struct {
		Subtype string `json:"subtype"`
	}
	labels := lenient[struct {
		Subtype string   `json:"subtype"`
		Request labelled `json:"request"`
	}](line)
	return kind + "/" + cmp.Or(labels.Request.Subtype, labels.Subtype)
}

// frameType saves a pass over a large line where the type leads, as it usually does.
func frameType(line []byte) string {
	if rest, ok := bytes.CutPrefix(line, []byte(`{"type":"`)); ok {
		if n := plainLen(rest); n < len(rest) && rest[n] == '"' {
			return string(rest[:n])
		}
	}
	return lenient[struct {
		Type string `json:"type"`
	}](line).Type
}

// maxKind bounds the name of an unknown kind, in bytes.
const maxKind = 64

// trace names a kind that this build does not know in the chat's diagnostics, without any of its content.
func (t *translator) trace(what, kind string, out *agent.Output) {
	if text := fmt.Sprintf("Claude Code sent a %s of an unknown kind: %q", what, jsonx.Head(kind, maxKind)); t.traced.first(text) {
		out.Emit(agent.Noise{Text: text})
	}
}

// once remembers what is said only once by a process, and of which no more than maxOnce are said at all.
type once []string

const maxOnce = 32

func (o *once) first(key string) bool {
	if len(*o) >= maxOnce || slices.Contains(*o, key) {
		return false
	}
	*o = append(*o, key)
	return true
}
