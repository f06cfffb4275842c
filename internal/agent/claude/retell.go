package claude

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/visible"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// A Reteller gives the events that the rows of a stored transcript had when they were live.
// It makes each row the frame that it was, so that a translator is the only reader of both.
type Reteller struct{ t *translator }

// NewReteller starts at the top of a conversation's transcript.
func NewReteller(conversation string) Reteller {
	return Reteller{New(agent.Launch{Chat: conversation, Resume: conversation}).(*translator)}
}

// told keeps what has a place in the conversation. The rest describes a process, of which there is none.
func told(tell func(*agent.Output)) []agent.Event {
	var out agent.Output
	tell(&out)
	return slices.DeleteFunc(out.Events, func(event agent.Event) bool {
		switch event.(type) {
		case agent.Update, agent.Notice, agent.Retrying:
			return false
		}
		return true
	})
}

// Said retells one block of the model's.
func (r Reteller) Said(stored jsonx.Raw, cwd string) []agent.Event {
	r.t.launch.Cwd = cwd
	return told(func(out *agent.Output) {
		r.t.onAssistant(&messageFrame{Message: message{Content: blocks{lenient[block](stored)}}}, out)
	})
}

// Refused notes that the model declined to go on with its reply.
func (r Reteller) Refused() { r.t.turn.refused = true }

// Outcome is what the row of a tool's result says beside the result.
type Outcome struct {
	Detail   jsonx.Raw `json:"toolUseResult"`
	Denial   jsonx.Raw `json:"toolDenialKind"`
	Ended    jsonx.Raw `json:"toolCallEnded"`
	Decision jsonx.Raw `json:"permissionDecision"`
}

// wordedOutcomes are how results begin in the versions that give an outcome in no other way.
var wordedOutcomes = map[string]jsonx.Object{
	"The user doesn't want to proceed with this tool use": {"non_execution_kind": "user-rejected"},
	"The user doesn't want to take this action right now": {"call_ended": "stopped_before_run"},
	"[Request interrupted by user":                        {"call_ended": "stopped_during_run"},
}

// Result retells one tool_result block.
func (r Reteller) Result(stored jsonx.Raw, o Outcome) []agent.Event {
	b := lenient[block](stored)
	meta := jsonx.Object{"non_execution_kind": lenient[string](o.Denial), "call_ended": lenient[string](o.Ended), "permission_decision": lenient[input](o.Decision)}
	for opening, worded := range wordedOutcomes {
		if o.Denial == nil && len(b.Content) > 0 && strings.HasPrefix(b.Content[0].Text, opening) {
			meta = maps.Clone(worded)
		}
	}
	meta["id"] = b.ToolUseID
	return told(func(out *agent.Output) {
		r.t.onUser(&messageFrame{Message: message{Content: blocks{b}}, Detail: o.Detail, Outcomes: jsonx.Must([]jsonx.Object{meta})}, out)
	})
}

// TaskEnded retells the notification of a task in the background.
func (r Reteller) TaskEnded(task, call, status string) []agent.Event {
	if status == "killed" {
		status = "stopped"
	}
	if !slices.Contains([]string{"completed", "failed", "stopped"}, status) {
		return nil
	}
	return r.system("task_notification", jsonx.Object{"task_id": task, "tool_use_id": call, "status": status})
}

func (r Reteller) system(subtype string, fields jsonx.Object) []agent.Event {
	fields["type"], fields["subtype"] = "system", subtype
	return told(func(out *agent.Output) { r.t.decode(jsonx.Must(fields), out) })
}

// System retells a system row. One of a kind that is never sent live is a notice, if it has words.
func (r Reteller) System(line []byte) []agent.Event {
	fields := asFrame(lenient[jsonx.Object](line))
	subtype, _ := fields["subtype"].(string)
	if words, ok := fields["content"].(string); ok {
		fields["content"] = visible.Uncoloured(words)
	}
	delete(fields, "prevent_continuation") // no result follows that would tell of it
	_, live := frames["system/"+subtype]
	switch {
	case subtype == "api_error":
		failure, _ := fields["error"].(jsonx.Object)
		status, _ := failure["status"].(float64)
		return r.system("api_retry", jsonx.Object{
			"attempt": fields["retry_attempt"], "max_retries": fields["max_retries"], "retry_delay_ms": fields["retry_in_ms"],
			"error_status": status, "error": causeOf(int(status)),
		})
	case subtype == "" && fields["level"] == "info" && fields["tool_use_id"] != nil: // the progress of a hook
		return nil
	case !live:
		subtype = "informational"
	}
	return r.system(subtype, fields)
}

// asFrame spells a row's keys as a frame does: preTokens as pre_tokens, and toolUseID as tool_use_id.
func asFrame(stored jsonx.Object) jsonx.Object {
	frame := jsonx.Object{}
	for key, value := range stored {
		if inner, ok := value.(map[string]any); ok {
			value = asFrame(inner)
		}
		var name strings.Builder
		for i, c := range key {
			if unicode.IsUpper(c) && i > 0 && unicode.IsLower(rune(key[i-1])) {
				name.WriteByte('_')
			}
			name.WriteRune(unicode.ToLower(c))
		}
		frame[name.String()] = value
	}
	return frame
}

// causeOf is the name that a live retry has for its HTTP status.
func causeOf(status int) string {
	switch {
	case status == 529:
		return "overloaded"
	case status == 429:
		return "rate_limit"
	case status == 401, status == 403:
		return "authentication_failed"
	case status >= 500:
		return "server_error"
	}
	return ""
}

// Hook retells an attachment that holds a hook's outcome. halted is set if that stopped the turn.
func (r Reteller) Hook(attachment jsonx.Raw) (events []agent.Event, halted *messages.Error) {
	a := lenient[input](attachment)
	name := a.text("hookName")
	switch a.text("type") {
	case "hook_system_message":
		return r.system("informational", jsonx.Object{"content": name + " says: " + a.text("content")}), nil
	case "hook_non_blocking_error":
		stderr := strings.TrimPrefix(a.text("stderr"), "Failed with non-blocking status code: ")
		return r.system("hook_response", jsonx.Object{"hook_name": name, "outcome": "error", "stderr": stderr}), nil
	case "hook_stopped_continuation":
		answer := jsonx.Must(jsonx.Object{"continue": false, "stopReason": a.text("message")})
		r.system("hook_response", jsonx.Object{"hook_name": name, "stdout": string(answer)})
		if a.text("hookEvent") == "Stop" {
			return told(func(out *agent.Output) { r.t.explainEnd(&result{TerminalReason: "stop_hook_prevented"}, out) }), nil
		}
		return nil, r.t.turn.halt.failure(&result{TerminalReason: "hook_stopped"})
	}
	return nil, nil
}

// Blocked is the failure of a prompt that a hook blocked, from the words and the reason of its system row.
func (r Reteller) Blocked(words, reason string) *messages.Error {
	blocked := informational{Content: words}
	blocked.Outcome.Reason = reason
	r.t.blockPrompt(&blocked, new(agent.Output))
	return r.t.turn.halt.failure(&result{})
}

// Compacted is the mark of a compaction of which only the summary is stored.
func (r Reteller) Compacted() []agent.Event { return r.system("compact_boundary", jsonx.Object{}) }

// EndTurn ends the subagents that cannot outlive a turn. Unless it was cancelled, their fate is not known.
func (r Reteller) EndTurn(cancelled bool) []agent.Event {
	events := told(func(out *agent.Output) {
		if !cancelled {
			r.disconnect(func(s *subagent) bool { return !s.launched }, out)
		}
		r.t.endForeground("", out)
	})
	r.t.turn, r.t.stream = turn{}, stream{}
	clear(r.t.calls)
	return events
}

// End gives up the subagents that still ran where the transcript ends.
func (r Reteller) End() []agent.Event {
	return told(func(out *agent.Output) { r.disconnect(func(*subagent) bool { return true }, out) })
}

func (r Reteller) disconnect(match func(*subagent) bool, out *agent.Output) {
	for s := find(r.t.subagents, match); s != nil; s = find(r.t.subagents, match) {
		r.t.end(s, messages.Work{State: messages.WorkDisconnected}, out)
	}
}

// Sender names whoever sent a message that has this origin. It is empty for the person's.
func Sender(stored jsonx.Raw) string { return lenient[origin](stored).sender() }
