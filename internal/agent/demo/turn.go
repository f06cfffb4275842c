package demo

import (
	"cmp"
	"os"
	"slices"
	"time"
)

// contextWindow is the made-up size of the context, in tokens.
const contextWindow = 200_000

// turn is the state of the running turn.
type turn struct {
	prompt   prompt   // the openers merged
	openers  []prompt // none in an unsolicited turn
	steers   []prompt // read at the end of a tool step
	unechoed bool     // the echo waits for the first response
	started  time.Time

	steps      []string // of the script, that are still to play
	price      float64  // of a model call
	responses  int
	usage      usage
	text       string // of the last text block
	answered   bool   // the last step ended in text
	toolResult string // of the last tool call
	pretended  bool   // a command or a change to a file was pretended
	denials    []object

	asking   string // id of the open permission request
	decision *decision

	interrupted bool
	inTool      bool
	sleeping    bool   // in a command that can move to the background
	hurried     bool   // that command must move now, for a steer
	apiStatus   int    // of the error that failed the turn
	rejection   object // the usage limit that this error is
}

// playPrompts plays one turn for all waiting steers together, or else for one "later" prompt.
func (a *agent) playPrompts() {
	openers := a.takeSteers()
	if len(openers) == 0 {
		openers, a.queue = a.queue[:1:1], a.queue[1:]
	}
	t := &turn{prompt: merge(openers), openers: openers, unechoed: true}
	for _, p := range openers[:len(openers)-1] {
		a.remember(row{UUID: p.uuid})
		a.echo(p)
	}
	if t.prompt.past != "" {
		a.remember(row{UUID: newID(), Prompt: t.prompt.past})
	}
	a.remember(row{UUID: cmp.Or(t.prompt.uuid, newID()), Prompt: t.prompt.text})
	a.lifecycle("started", openers...)
	a.beginTurn(t)
	a.playScript(t.prompt.text)
	a.endTurn(object{})
}

// playNotice plays the unsolicited turn that follows a background task.
func (a *agent) playNotice() {
	notice := a.notices[0]
	a.notices = a.notices[1:]
	a.turn = &turn{}
	a.callHook("UserPromptSubmit")
	a.beginTurn(a.turn)
	a.say(cmp.Or(notice.reply, "Noted: task "+notice.outcome+"."))
	a.endTurn(object{"origin": object{"kind": "task-notification", "producer": "session-task", "runId": notice.runID}})
}

func (a *agent) beginTurn(t *turn) {
	a.turn, t.started, t.price = t, time.Now(), callCost
	a.setState("running")
	cwd, _ := os.Getwd() // only for show
	frame := object{
		"cwd": cwd, "model": a.model, "permissionMode": a.mode, "claude_code_version": claudeVersion,
		"tools":       []string{"AskUserQuestion", "Bash", "Edit", "Read", "Task", "TodoWrite", "Workflow", "Write"},
		"mcp_servers": a.listServers(), "slash_commands": []string{}, "apiKeySource": "none",
		"capabilities": []string{"interrupt_receipt_v1", "interrupt_cancel_queued_v1", "interrupt_send_now_v1", "msg_lifecycle_v1"},
	}
	if uuids := uuidsOf(t.openers); len(uuids) > 0 {
		frame["user_message_uuids"] = uuids
	}
	a.system("init", frame)
	a.requesting()
}

func (a *agent) requesting() {
	if a.partial {
		a.system("status", object{"status": "requesting"})
	}
}

func (a *agent) echoPrompt() {
	if a.turn.unechoed {
		a.turn.unechoed = false
		a.echo(a.turn.prompt)
	}
}

// readSteers lets the waiting prompts join the turn. Their directives are not run.
func (a *agent) readSteers() {
	steers := a.takeSteers()
	a.turn.steers = append(a.turn.steers, steers...)
	for _, p := range steers {
		a.remember(row{UUID: p.uuid})
		a.echo(p)
	}
	a.lifecycle("started", steers...)
}

// attribute names the messages that a frame answers.
func (t *turn) attribute(frame object) object {
	if uuids := uuidsOf(slices.Concat(t.openers, t.steers)); len(uuids) > 0 {
		frame["user_message_uuid"], frame["user_message_uuids"] = cmp.Or(t.prompt.uuid, uuids[0]), uuids
	}
	return frame
}

func (a *agent) endTurn(result object) {
	t := a.turn
	a.echoPrompt()
	a.lastFailed = t.interrupted || t.apiStatus != 0
	result["subtype"], result["is_error"] = "success", a.lastFailed
	switch {
	case t.interrupted:
		note, reason, stop := "[Request interrupted by user]", "aborted_streaming", any(nil)
		if t.inTool {
			note, reason, stop = "[Request interrupted by user for tool use]", "aborted_tools", "tool_use"
		}
		a.user([]object{textBlock(note)}, object{})
		result["subtype"], result["errors"] = "error_during_execution", []string{note}
		result["terminal_reason"], result["stop_reason"] = reason, stop
	case t.apiStatus != 0:
		result["result"], result["api_error_status"] = t.text, t.apiStatus
		result["terminal_reason"], result["stop_reason"] = "api_error", "stop_sequence"
		if t.rejection != nil {
			result["api_error"] = limitReached
		}
	default:
		result["result"], result["api_error_status"] = t.text, nil
		result["terminal_reason"], result["stop_reason"] = "completed", "end_turn"
	}

	result["usage"] = t.usage.frame()
	result["total_cost_usd"], result["modelUsage"] = a.totals()
	result["num_turns"], result["duration_ms"] = max(t.responses, 1), time.Since(t.started).Milliseconds()
	result["permission_denials"], result["result_index"] = t.denials, a.results
	a.results++

	fate := "completed"
	if a.lastFailed {
		fate = "cancelled"
	}
	a.lifecycle(fate, t.steers...)
	a.emit("result", t.attribute(result))
	a.lifecycle(fate, t.openers...)
	a.turn = nil
}
