package claude

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

func TestTitlesAndKinds(t *testing.T) {
	for _, c := range []struct{ tool, input, kind, title, locations string }{
		{"Bash", `{"command":"ls\nrm x","description":"List"}`, "execute", "ls\nrm x", ""},
		{"Read", `{"file_path":"/work-dir/a/b.go","offset":7}`, "read", "Read a/b.go", `[{"line":7,"path":"/work-dir/a/b.go"}]`},
		{"Read", `{"file_path":"../etc/x","offset":"7"}`, "read", "Read /etc/x", `[{"path":"/etc/x"}]`},
		{"Grep", `{"pattern":"x","path":"src"}`, "search", "Grep x in src", `[{"path":"/work-dir/src"}]`},
		{"WebFetch", `{"url":"http://localhost"}`, "fetch", "Fetch http://localhost", ""},
		{"Agent", `{"description":"Review"}`, "think", "Review", ""},
		{"TaskCreate", `{"subject":"Write tests","description":"All"}`, "other", "Add a task: Write tests", ""},
		{"TaskUpdate", `{"taskId":"2","status":"completed"}`, "other", "Finish task 2", ""},
		{"ExitPlanMode", `{}`, "switch_mode", "Leave plan mode", ""},
		{"NewTool", `{"file_path":"a"}`, "other", "NewTool", ""},
		{"mcp__files__read", `{}`, "other", "files: read", ""},
		{"Bash", `"not an object"`, "execute", "Bash", ""},
		{"Write", `{"file_path":3}`, "edit", "Write", ""},
	} {
		r := inTurn(t)
		r.read(toolUse(c.tool, c.input))
		body := r.updates(record.KindToolCall)[0].Body
		assert.Equal(t, []string{c.kind, c.title, c.locations, c.tool},
			[]string{at(body, "kind"), at(body, "title"), at(body, "locations"), at(body, "_meta", "claudeCode", "toolName")})
	}
}

func TestAnEditKeepsItsDiff(t *testing.T) {
	const change = `"old_string":"x","new_string":"y"`
	for _, c := range []struct{ tool, input, old string }{
		{"Write", `{"file_path":"a","content":"y"}`, `null`},
		{"Edit", `{"file_path":"a",` + change + `}`, `"x"`},
		{"MultiEdit", `{"file_path":"a","edits":[{` + change + `}]}`, `"x"`},
	} {
		r := inTurn(t)
		r.read(toolUse(c.tool, c.input), toolResult(`"content":"Saved"`))
		updates := all[agent.Update](r)
		assert.JSONEq(t, `[{"type":"diff","path":"/work-dir/a","oldText":`+c.old+`,"newText":"y"}]`, at(updates[0].Body, "content"))
		assert.JSONEq(t, c.input, at(updates[0].Body, "rawInput"))
		assert.JSONEq(t, `{"sessionUpdate":"tool_call_update","toolCallId":"t","status":"completed","rawOutput":"Saved"}`, string(updates[1].Body))
	}
}

func TestResults(t *testing.T) {
	for fields, want := range map[string]string{
		`"is_error":true,"content":"<tool_use_error>cut \ud83d</tool_use_error>"`:        `"failed","content":[{"type":"content","content":{"type":"text","text":"cut \ufffd"}}]`,
		`"content":[{"type":"image","source":{"media_type":"image/png","data":"aW1n"}}]`: `"completed","content":[{"type":"content","content":{"type":"image","mimeType":"image/png","data":"aW1n"}}]`,
		`"content":null`: `"completed","content":[]`,
	} {
		r := inTurn(t)
		r.read(toolResult(fields))
		assert.JSONEq(t, `{"sessionUpdate":"tool_call_update","toolCallId":"t","status":`+want+`}`, string(one[agent.Update](r).Body))
	}
}

func TestALoneSurrogateInInputIsReplaced(t *testing.T) {
	r := inTurn(t)
	r.read(toolUse("Bash", `{"command":"echo \ud83d"}`))
	assert.Contains(t, string(one[agent.Update](r).Body), "\"rawInput\":{\"command\":\"echo \ufffd\"}")
}

func TestAHugeResultArrivesWholeAndOnce(t *testing.T) {
	const size = 30 << 20
	text := strings.Repeat("#", size)
	var out agent.Output
	inTurn(t).tr.Read([]byte(strings.TrimSuffix(toolResult(`"content":"`+text+`"`), "}")+`,"tool_use_result":{"stdout":"`+text+`"}}`), &out)
	assert.Len(t, out.Events, 1)
	assert.Equal(t, size, strings.Count(string(out.Events[0].(agent.Update).Body), "#"))
}

func TestAToDoListIsAPlan(t *testing.T) {
	r := inTurn(t)
	r.read(toolUse("TodoWrite", `{"todos":[{"content":"a","status":"in_progress"},{"content":"b","status":"odd"}]}`), toolResult(`"content":"ok"`))
	plan := one[agent.Update](r)
	assert.Equal(t, record.KindPlan, plan.Kind)
	assert.JSONEq(t, `[{"content":"a","status":"in_progress","priority":"medium"},{"content":"b","status":"pending","priority":"medium"}]`, at(plan.Body, "entries"))
}

func TestDecisions(t *testing.T) {
	const (
		rule      = `{"type":"addRules","rules":[{"toolName":"Bash","ruleContent":"ls"}],"behavior":"allow","destination":`
		edits     = `{"type":"setMode","mode":"acceptEdits","destination":"session"}`
		bypass    = `{"type":"setMode","mode":"bypassPermissions","destination":"session"}`
		suggested = rule + `"localSettings"},` + edits
	)
	for name, c := range map[string]struct {
		suggestions, option string
		options             int
		behavior, grants    string
	}{
		"once":                      {suggested, allowOnce, 3, "allow", `null`},
		"always writes no file":     {suggested, allowAlways, 3, "allow", `[` + rule + `"session"}]`},
		"always for an edit":        {edits, allowAlways, 3, "allow", `[` + edits + `]`},
		"nothing safe to remember":  {bypass, allowAlways, 2, "allow", `null`},
		"reject":                    {suggested, rejectOnce, 3, "deny", `null`},
		"cancel":                    {suggested, "", 3, "deny", `null`},
		"an option that is unknown": {suggested, "yes", 3, "deny", `null`},
	} {
		t.Run(name, func(t *testing.T) {
			r := inTurn(t)
			r.read(canUseTool(`"tool_name":"Bash","input":{"command":"ls"},"permission_suggestions":[` + c.suggestions + `]`))
			asked := one[agent.PermissionAsked](r)
			assert.False(t, asked.ForPerson)
			assert.Len(t, asked.Request.Options, c.options)

			r.send(agent.Decide{Key: asked.Key, OptionID: c.option})
			r.send(agent.Decide{Key: asked.Key, OptionID: allowOnce})
			r.read(r.sent()) // the echo
			assert.Len(t, r.stdin, 3, "initialize, the prompt and one answer")
			assert.Len(t, r.events, 1)
			assert.Equal(t, "k", r.sent("response", "request_id"))
			assert.Equal(t, c.behavior, r.sent("response", "response", "behavior"))
			if grants := r.sent("response", "response", "updatedPermissions"); c.grants == `null` {
				assert.Empty(t, grants)
			} else {
				assert.JSONEq(t, c.grants, grants)
			}
		})
	}
}

func TestOtherRequestsGetAnError(t *testing.T) {
	for _, request := range []string{`{"subtype":"hook_callback"}`, `{"subtype":"can_use_tool","tool_name":5}`, `7`} {
		r := inTurn(t)
		r.read(`{"type":"control_request","request_id":"k","request":` + request + `}`)
		assert.Equal(t, "error", r.sent("response", "subtype"))
		assert.Equal(t, "k", r.sent("response", "request_id"))
		assert.Empty(t, all[agent.PermissionAsked](r))
	}
}
