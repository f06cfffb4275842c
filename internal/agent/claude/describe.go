package claude

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// input is a tool's arguments. A model writes them, so any may be missing or of another type.
type input map[string]jsonx.Raw

func (in input) text(key string) string { return lenient[string](in[key]) }

// use is one call of a tool.
type use struct {
	input
	// path is the file or folder that it names, if any.
	path, cwd string
}

// describe presents the use of a tool. Policies go by its kind, so a tool that is not known here is "other".
func describe(id, name string, rawInput jsonx.Raw, cwd string) messages.ToolCall {
	tool := builtIns[name]
	u := use{input: lenient[input](rawInput), cwd: cwd}
	if tool.path != "" {
		u.path = u.text(tool.path)
	}
	if u.path != "" && !filepath.IsAbs(u.path) && !strings.HasPrefix(u.path, "~") {
		u.path = filepath.Join(cwd, u.path)
	}
	call := messages.ToolCall{
		ToolCallID: id, Kind: cmp.Or(tool.kind, kindOther), Status: "pending", RawInput: rawInput,
		Meta: jsonx.Must(jsonx.Object{"claudeCode": jsonx.Object{"toolName": name}}),
	}
	if rest, ok := strings.CutPrefix(name, "mcp__"); ok {
		call.Title = strings.Replace(rest, "__", ": ", 1) + teamTarget(name, u.input)
	} else if tool.title != nil {
		call.Title = tool.title(u)
	}
	call.Title = cmp.Or(call.Title, name, "Tool")
	if plan := u.text("plan"); name == toolExitPlan && plan != "" {
		call.Content = jsonx.Must([]jsonx.Object{textContent(plan)})
	}
	if u.path == "" {
		return call
	}
	if tool.editor != nil {
		call.Content = jsonx.Must(tool.editor.proposed(u))
	}
	location := jsonx.Object{"path": u.path}
	if line := lenient[uint32](u.input["offset"]); name == "Read" && line > 0 {
		location["line"] = line
	}
	call.Locations = jsonx.Must([]jsonx.Object{location})
	return call
}

// saying titles a call with a verb and the first of some arguments that it has.
func saying(verb string, keys ...string) func(use) string {
	return func(u use) string {
		for _, key := range keys {
			if object := u.text(key); object != "" {
				return phrase(verb, object)
			}
		}
		return verb
	}
}

// onPath titles a call with a verb and its file.
func onPath(verb string) func(use) string {
	return func(u use) string { return phrase(verb, shortPath(u.path, u.cwd)) }
}

func searching(verb string) func(use) string {
	return func(u use) string {
		if u.path == "" {
			return phrase(verb, u.text("pattern"))
		}
		return phrase(verb, u.text("pattern")) + " in " + shortPath(u.path, u.cwd)
	}
}

// commandTitle is whole, and not the model's description of it: this is what a person approves.
func commandTitle(u use) string { return u.text("command") }

func monitorTitle(u use) string {
	return phrase("Monitor", cmp.Or(u.text("command"), lenient[input](u.input["ws"]).text("url")))
}

func workflowTitle(u use) string {
	return phrase("Workflow", cmp.Or(u.text("name"), shortPath(u.text("scriptPath"), u.cwd)))
}

func planTitle(u use) string {
	if u.text("plan") == "" {
		return "Leave plan mode"
	}
	return "Approve the plan"
}

func questionTitle(u use) string {
	if asked := questions(u.input); len(asked) > 0 {
		return asked[0].Question
	}
	return ""
}

func taskUpdateTitle(u use) string {
	verb := map[string]string{"pending": "Reopen", "in_progress": "Start", "completed": "Finish", "deleted": "Delete"}[u.text("status")]
	title := phrase(cmp.Or(verb, "Update")+" task", u.text("taskId"))
	return strings.TrimSuffix(title+": "+u.text("subject"), ": ")
}

func wakeupTitle(u use) string {
	if lenient[bool](u.input["stop"]) {
		return "Stop waking up"
	}
	return strings.TrimSuffix("Wake up later: "+u.text("reason"), ": ")
}

func exitWorktreeTitle(u use) string {
	if u.text("action") == "remove" {
		return "Leave the worktree and remove it"
	}
	return "Leave the worktree"
}

func phrase(verb, object string) string { return strings.TrimSpace(verb + " " + object) }

// shortPath is relative only for what is really inside cwd.
func shortPath(path, cwd string) string {
	if relative, err := filepath.Rel(cwd, path); err == nil && path != "" && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func questions(in input) []messages.Question { return lenient[[]messages.Question](in["questions"]) }
