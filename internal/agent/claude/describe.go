package claude

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	toolAsk      = "AskUserQuestion"
	toolExitPlan = "ExitPlanMode"
)

// input is a tool's arguments. A model writes them, so any may be missing or of another type.
type input map[string]jsonx.Raw

func (in input) text(key string) string { return lenient[string](in[key]) }

// describe presents the use of a tool. Policies go by its kind, so a tool that is not known here is "other".
func describe(id, name string, rawInput jsonx.Raw, cwd string) messages.ToolCall {
	in := lenient[input](rawInput)
	call := messages.ToolCall{
		ToolCallID: id, Kind: "other", Status: "pending", RawInput: rawInput,
		Meta: jsonx.Must(jsonx.Object{"claudeCode": jsonx.Object{"toolName": name}}),
	}
	var path string
	locate := func(key string) string {
		if path = in.text(key); path != "" && !filepath.IsAbs(path) && !strings.HasPrefix(path, "~") {
			path = filepath.Join(cwd, path)
		}
		return shortPath(path, cwd)
	}
	switch name {
	case "Bash", "PowerShell":
		// Whole, and not the model's description of it: this is what a person approves.
		call.Kind, call.Title = "execute", in.text("command")
	case "Monitor":
		call.Kind, call.Title = "execute", phrase("Monitor", in.text("command"))
	case "Read":
		call.Kind, call.Title = "read", phrase("Read", locate("file_path"))
	case "Write":
		call.Kind, call.Title = "edit", phrase("Write", locate("file_path"))
		call.Content = diffs(path, name, in)
	case "Edit", "MultiEdit":
		call.Kind, call.Title = "edit", phrase("Edit", locate("file_path"))
		call.Content = diffs(path, name, in)
	case "NotebookEdit":
		call.Kind, call.Title = "edit", phrase("Edit", locate("notebook_path"))
	case "Glob", "Grep":
		call.Kind, call.Title = "search", phrase(name, in.text("pattern"))
		if where := locate("path"); where != "" {
			call.Title += " in " + where
		}
	case "ToolSearch":
		call.Kind, call.Title = "search", phrase("Find tools", in.text("query"))
	case "WebFetch":
		call.Kind, call.Title = "fetch", phrase("Fetch", in.text("url"))
	case "WebSearch":
		call.Kind, call.Title = "fetch", phrase("Search the web for", in.text("query"))
	case "Agent", "Task":
		call.Kind, call.Title = "think", in.text("description")
	case "Skill":
		call.Title = phrase(name, in.text("skill"))
	case "Workflow":
		call.Title = phrase(name, cmp.Or(in.text("name"), shortPath(in.text("scriptPath"), cwd)))
	case "EnterPlanMode":
		call.Kind, call.Title = "switch_mode", "Start planning"
	case toolExitPlan:
		call.Kind, call.Title = "switch_mode", "Approve the plan"
		if plan := in.text("plan"); plan != "" {
			call.Content = jsonx.Must([]jsonx.Object{textContent(plan)})
		}
	case toolAsk:
		if asked := questions(in); len(asked) > 0 {
			call.Title = asked[0].Question
		}
	default:
		if rest, ok := strings.CutPrefix(name, "mcp__"); ok {
			call.Title = strings.Replace(rest, "__", ": ", 1)
		}
	}
	call.Title = cmp.Or(call.Title, name, "Tool")
	if path != "" {
		location := jsonx.Object{"path": path}
		if line := lenient[uint32](in["offset"]); name == "Read" && line > 0 {
			location["line"] = line
		}
		call.Locations = jsonx.Must([]jsonx.Object{location})
	}
	return call
}

func phrase(verb, object string) string { return strings.TrimSpace(verb + " " + object) }

// shortPath is relative only for what is really inside cwd.
func shortPath(path, cwd string) string {
	if relative, err := filepath.Rel(cwd, path); err == nil && path != "" && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func diffs(path, tool string, in input) jsonx.Raw {
	if path == "" {
		return nil
	}
	diff := func(oldText any, newText string) jsonx.Object {
		return jsonx.Object{"type": "diff", "path": path, "oldText": oldText, "newText": newText}
	}
	edits := []input{in}
	switch tool {
	case "Write":
		return jsonx.Must([]jsonx.Object{diff(nil, in.text("content"))})
	case "MultiEdit":
		edits = lenient[[]input](in["edits"])
	}
	var content []jsonx.Object
	for _, edit := range edits {
		content = append(content, diff(edit.text("old_string"), edit.text("new_string")))
	}
	return jsonx.Must(content)
}

func questions(in input) []messages.Question { return lenient[[]messages.Question](in["questions"]) }
