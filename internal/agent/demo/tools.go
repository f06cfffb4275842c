package demo

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

const pretendNote = "(Pretended: the demo agent runs no command and changes no file.)"

// need is what a tool call must be granted.
type need int

const (
	needsNothing need = iota
	needsEdits
	needsCommand
	needsUser
)

// tool is a call to pretend.
type tool struct {
	name     string
	input    object
	needs    need
	command  string   // of a Bash call
	pretends bool     // the real tool would have had an effect
	blocks   []object // the content of its result, if that is not the text that run returns
	failed   *bool    // unless nil, run sets it if its result is an error
	// run returns the result for the model and, optionally, its structured form.
	run func(toolCall) (string, any)
}

// toolCall is a call that has been allowed.
type toolCall struct {
	id      string
	answers map[string]string
}

// call plays one tool step. Waiting steers are read at its end.
func (a *agent) call(t tool) {
	id := "toolu_" + rand.Text()
	r := a.respond()
	r.startBlock(object{"type": "tool_use", "id": id, "name": t.name, "input": object{}})
	r.delta("input_json_delta", "partial_json", string(jsonx.Must(t.input)))
	r.stopBlock(object{"type": "tool_use", "id": id, "name": t.name, "input": t.input})
	r.end("tool_use")

	turn := a.turn
	turn.inTool = true
	var text string
	var structured any
	d := a.permit(id, t)
	if d.allows() {
		text, structured = t.run(toolCall{id: id, answers: d.UpdatedInput.Answers})
	} else {
		text, structured = d.Message, "Error: "+d.Message
		turn.denials = append(turn.denials, object{"tool_name": t.name, "tool_use_id": id, "tool_input": t.input})
	}
	if turn.interrupted {
		a.toolResult(id, "The user doesn't want to proceed with this tool use.", "User rejected tool use", true)
		return
	}
	turn.toolResult = text
	if t.pretends && d.allows() {
		turn.pretended = true
		text += "\n" + pretendNote
	}
	var content any = text
	if t.blocks != nil && d.allows() {
		content = t.blocks
	}
	a.toolResult(id, content, structured, !d.allows() || t.failed != nil && *t.failed)
	a.callHook("PostToolBatch")
	a.pause(0)
	if a.halted() {
		return
	}
	turn.inTool = false
	a.readSteers()
	a.requesting()
}

func (a *agent) toolResult(id string, content, structured any, failed bool) {
	frame := object{"uuid": newID()}
	if structured != nil {
		frame["tool_use_result"] = structured
	}
	a.remember(row{UUID: fmt.Sprint(frame["uuid"])})
	a.user([]object{{"type": "tool_result", "tool_use_id": id, "content": content, "is_error": failed}}, frame)
}

// shell makes a Bash call. Like Claude Code, it does not ask about a plainly harmless command.
func shell(command, description string) tool {
	t := tool{name: "Bash", input: object{"command": command, "description": description}, command: command, pretends: true}
	program, _ := firstWord(command)
	if !slices.Contains([]string{"sleep", "echo", "ls", "pwd"}, program) || strings.ContainsAny(command, ";&|<>$`") {
		t.needs = needsCommand
	}
	return t
}

func shellResult(stdout string) object {
	return object{"stdout": stdout, "stderr": "", "interrupted": false, "isImage": false}
}

func (a *agent) bash(command string) { a.call(a.foreground(shell(command, "Run a command"))) }

func (a *agent) sleep(arg string) {
	t := shell(fmt.Sprint("sleep ", seconds(arg).Seconds()), "Wait")
	t.pretends = false
	a.call(a.foreground(t))
}

func (a *agent) foreground(t tool) tool {
	t.run = func(c toolCall) (string, any) {
		var stdout string
		switch program, rest := firstWord(t.command); {
		case program == "sleep":
			if left := a.sleepFor(seconds(rest)); left > 0 {
				return a.detach(c, left, "")
			}
		case program == "echo" && t.needs == needsNothing:
			stdout = rest
		}
		return cmp.Or(stdout, "(Bash completed with no output)"), shellResult(stdout)
	}
	return t
}

// sleepFor waits, and returns the time that is left if a steer was hurried.
func (a *agent) sleepFor(d time.Duration) (left time.Duration) {
	t, end := a.turn, time.Now().Add(d)
	t.sleeping = true
	a.pause(d)
	if t.hurried && !a.halted() {
		left = time.Until(end)
	}
	t.sleeping, t.hurried = false, false
	return left
}

func (a *agent) writeFile(arg string) {
	path, text := firstWord(arg)
	path, content := cmp.Or(path, "demo.txt"), cmp.Or(text, "hello")+"\n"
	a.call(tool{
		name: "Write", input: object{"file_path": path, "content": content}, needs: needsEdits, pretends: true,
		run: func(toolCall) (string, any) {
			return "File created successfully at: " + path,
				object{"type": "create", "filePath": path, "content": content, "structuredPatch": []object{}, "originalFile": nil}
		},
	})
}

func (a *agent) editFile(arg string) {
	path, rest := firstWord(arg)
	before, after := firstWord(rest)
	path, before, after = cmp.Or(path, "demo.txt"), cmp.Or(before, "hello"), cmp.Or(after, "goodbye")
	t := replacing(path, 1, before, after)
	t.needs, t.pretends = needsEdits, true
	a.call(t)
}

// replacing makes an Edit call that replaces whole lines, from the line first on.
func replacing(path string, first int, before, after string) tool {
	signed := func(sign, text string) []string {
		return strings.Split(sign+strings.ReplaceAll(text, "\n", "\n"+sign), "\n")
	}
	removed, added := signed("-", before), signed("+", after)
	hunk := object{"oldStart": first, "oldLines": len(removed), "newStart": first, "newLines": len(added), "lines": slices.Concat(removed, added)}
	return tool{name: "Edit", input: object{"file_path": path, "old_string": before, "new_string": after}, run: func(toolCall) (string, any) {
		return "The file " + path + " has been updated successfully.", object{
			"filePath": path, "oldString": before, "newString": after, "structuredPatch": []object{hunk},
			"originalFile": strings.Repeat("\n", first-1) + before + "\n",
		}
	}}
}

func (a *agent) todo(arg string) {
	var todos []object
	statuses := []string{"completed", "in_progress", "pending"}
	for i, item := range strings.Split(cmp.Or(arg, "Read the code, Make the change, Run the tests"), ",") {
		item = strings.TrimSpace(item)
		todos = append(todos, object{"content": item, "activeForm": item, "status": statuses[min(i, len(statuses)-1)]})
	}
	a.call(tool{name: "TodoWrite", input: object{"todos": todos}, run: func(toolCall) (string, any) {
		return "Todos have been modified successfully.", object{"oldTodos": []object{}, "newTodos": todos}
	}})
}

func (a *agent) ask(string) {
	a.choose("Colour", "Which colour?", object{"label": "Red", "description": "Warm"}, object{"label": "Blue", "description": "Cool"})
}

// choose asks the person a question. The answer is empty if there was none.
func (a *agent) choose(header, question string, options ...object) (answer string) {
	questions := []object{{"question": question, "header": header, "multiSelect": false, "options": options}}
	a.call(tool{name: "AskUserQuestion", input: object{"questions": questions}, needs: needsUser, run: func(c toolCall) (string, any) {
		text := "The user did not answer the questions."
		if answer = c.answers[question]; answer != "" {
			text = fmt.Sprintf("Your questions have been answered: %q=%q. You can now continue with these answers in mind.", question, answer)
		}
		return text, object{"questions": questions, "answers": c.answers}
	}})
	return answer
}

func (a *agent) plan(string) {
	const plan = "# Greet the world\n\n1. Write `demo.txt`.\n2. Read it back, and check that it says **hello**."
	a.call(tool{name: "ExitPlanMode", input: object{"plan": plan}, needs: needsUser, run: func(toolCall) (string, any) {
		return "The plan is approved.", nil
	}})
}
