package demo

import (
	"cmp"
	"crypto/rand"
	"time"
	"unicode"
)

// subagent plays a subagent in the foreground, which reads one file and reports.
func (a *agent) subagent(arg string) {
	duration := seconds(arg)
	if arg != "" && unicode.IsDigit(rune(arg[0])) {
		_, arg = firstWord(arg)
	}
	a.call(a.delegate(cmp.Or(arg, "Look through the code"), "README.md", "# A project", "The subagent found nothing to change.", duration))
}

func (a *agent) delegate(description, path, content, report string, duration time.Duration) tool {
	const kind = "general-purpose"
	input := object{"description": description, "prompt": description, "subagent_type": kind}
	return tool{name: "Agent", input: input, run: func(c toolCall) (string, any) {
		t, started, read := newTask("local_agent", c.id, description, duration), time.Now(), "toolu_"+rand.Text()
		a.taskFrame("task_started", t, object{
			"description": description, "subagent_type": kind, "is_backgrounded": false, "task_type": t.kind, "prompt": description,
		})
		call := object{"type": "tool_use", "id": read, "name": "Read", "input": object{"file_path": path}}
		a.emit("assistant", object{"parent_tool_use_id": c.id, "message": (&response{agent: a, id: "msg_" + rand.Text()}).message(call)})
		a.taskFrame("task_progress", t, object{"description": "Reading " + path, "last_tool_name": "Read", "usage": taskUsage(agentTokens, 1, started)})
		a.pause(duration)
		if a.halted() {
			a.reportEnd(t, "killed", "stopped")
			return "", nil
		}
		a.emit("user", object{"parent_tool_use_id": c.id, "message": object{
			"role": "user", "content": []object{{"type": "tool_result", "tool_use_id": read, "content": content, "is_error": false}},
		}})
		a.charge(agentUsage(agentCost))
		a.reportEnd(t, "completed", "completed")
		return report, object{"status": "completed", "agentId": t.id, "content": []object{textBlock(report)}, "totalTokens": agentTokens, "totalToolUseCount": 1}
	}}
}
