package claude

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (r *rig) work(kind string) []record.Subagent {
	var events []record.Subagent
	for _, u := range r.updates(kind) {
		events = append(events, (*record.Update)(&u).Subagents()...)
	}
	return events
}

func (r *rig) outcomes() string {
	var states []string
	for _, e := range r.work(record.KindSubagentState) {
		states = append(states, e.State, e.Reason)
	}
	return strings.Join(strings.Fields(strings.Join(states, " ")), " ")
}

func task(subtype, fields string) string {
	return `{"type":"system","subtype":"task_` + subtype + `","task_id":"w",` + fields + `}`
}

var taskStarted = task("started", `"tool_use_id":"t"`)

func TestRecordedOutcomes(t *testing.T) {
	for name, want := range map[string]string{
		"subagent": "completed", "subagent-background": "completed", "workflow-fast": "completed",
		"workflow-stop": "cancelled", "workflow-failures": "completed failed failed", "send-now-workflow": "completed",
		"workflow-named-resume": "completed completed", "workflow-interrupt-idle": "cancelled", "steer-read": "",
	} {
		assert.Equal(t, want, replay(t, name)[0].outcomes(), name)
	}
	assert.Empty(t, replay(t, "workflow-kill-resume")[1].outcomes(), "the run was another process's")
}

func TestRecordedWorkflow(t *testing.T) {
	p := replay(t, "workflow")[0]
	assert.Equal(t, []record.Subagent{{
		ID: "chat/toolu_10867_1_0", Kind: "workflow", ToolCallID: "toolu_10867_1_0", Background: true,
		Work: messages.Work{State: "running", Name: "Workflow"},
	}}, p.work(record.KindSubagentSpawned))

	progress := p.work(record.KindSubagentProgress)
	sum := sha256.Sum256([]byte(`{"target":"src"}`))
	assert.Equal(t, messages.Work{
		State: "running", Name: "review", Task: "Mock workflow", RunID: "wf_0bfbd635-ad8",
		Args: []byte(`{"target":"src"}`), ArgsDigest: fmt.Sprintf("%x", sum)[:32],
	}, progress[0].Work)
	assert.Equal(t, "Work: worker-1", progress[2].Action)
	assert.Equal(t, &messages.AgentCounts{Done: 3, Started: 3}, progress[len(progress)-2].Agents)
	last := progress[len(progress)-1]
	assert.Equal(t, messages.Work{
		State: "running", RunID: "wf_0bfbd635-ad8", Tokens: new(int64(28019)), ToolUses: new(int64(0)), ElapsedMs: new(int64(3348)),
	}, last.Work)
	assert.Contains(t, last.ScriptPath, "review-wf_0bfbd635-ad8.js")
}

func TestSubagentEndings(t *testing.T) {
	workflow, plain := toolUse("Workflow", `{}`), toolUse("Agent", `{}`)
	ok, bad := toolResult(`"content":"x"`), toolResult(`"is_error":true`)
	rejected := strings.TrimSuffix(bad, "}") + `,"tool_result_meta":[{"id":"t","non_execution_kind":"user-rejected"}]}`
	killed, stopped := task("updated", `"patch":{"status":"killed"}`), task("notification", `"status":"stopped"`)
	backgrounded := task("updated", `"patch":{"is_backgrounded":true}`)
	const child = `{"type":"assistant","parent_tool_use_id":"t","message":{"content":[{"type":"tool_use","id":"c","name":"Task"}]}}`
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"an error":                       {[]string{plain, bad}, "failed"},
		"a launch that is rejected":      {[]string{workflow, rejected}, "cancelled"},
		"the turn ends first":            {[]string{plain, child, ourResult, ok}, "cancelled cancelled"},
		"stopped in the foreground":      {[]string{plain, taskStarted, stopped, ok}, "cancelled"},
		"moved to the background":        {[]string{plain, taskStarted, child, backgrounded, ok, ourResult, killed}, ""},
		"paused":                         {[]string{workflow, taskStarted, ok, task("updated", `"patch":{"status":"paused"}`), stopped}, "cancelled paused"},
		"a workflow outlives its turn":   {[]string{workflow, taskStarted, ok, ourResult}, ""},
		"a workflow that never launched": {[]string{workflow, ourResult}, "cancelled"},
		"a launch with an error":         {[]string{workflow, strings.TrimSuffix(ok, "}") + `,"tool_use_result":{"error":"no"}}`}, "failed"},
	} {
		r := inTurn(t)
		r.read(c.lines...)
		assert.Equal(t, c.want, r.outcomes(), name)
	}

	r := inTurn(t)
	r.read(plain, child)
	assert.Equal(t, record.KindSubagentSpawned, all[agent.Update](r)[0].Kind, "before its call")
	assert.Equal(t, new("chat/t"), r.work(record.KindSubagentSpawned)[1].Parent)
	r.send(agent.Cancel{})
	r.read(bad)
	assert.Equal(t, "cancelled cancelled", r.outcomes())
}

func TestUsageIsThrottledAndSnapshotsAreNot(t *testing.T) {
	r := inTurn(t)
	r.read(toolUse("Workflow", `{}`), taskStarted)
	for ms := 0; ms < 2500; ms += 20 {
		r.read(task("progress", fmt.Sprintf(`"usage":{"duration_ms":%d}`, ms)))
	}
	const row = `{"type":"workflow_agent","state":`
	r.read(task("progress", `"workflow_progress":[{"type":"workflow_phase"},`+row+`"done"},`+row+`"error","startedAt":1},`+
		row+`"error","skipped":true},`+row+`"start","queuedAt":1},`+row+`"progress","queuedAt":1,"startedAt":2}]`))
	var times []int64
	progress := r.work(record.KindSubagentProgress)
	for _, e := range progress {
		times = append(times, *e.ElapsedMs)
	}
	require.Equal(t, []int64{0, 1000, 2000, 2480}, times)
	assert.Equal(t, &messages.AgentCounts{Done: 1, Started: 3, Failed: 2, Queued: 1}, progress[3].Agents)
}

func TestStopSubagent(t *testing.T) {
	r := inTurn(t)
	stop := agent.StopSubagent{Key: "k", ID: "chat/t"}
	r.send(stop)
	r.read(toolUse("Workflow", `{}`))
	r.send(stop)
	r.read(taskStarted)
	r.send(stop)
	assert.JSONEq(t, `{"subtype":"stop_task","task_id":"w"}`, r.sent("request"))
	r.read(success(`{}`))
	answers := all[agent.Answered](r)
	assert.Equal(t, messages.CodeNotFound, answers[0].Err.Code)
	assert.Contains(t, answers[1].Err.Message, "not started")
	assert.Equal(t, done("k"), answers[2])
}

func TestArgs(t *testing.T) {
	given := func(args string) messages.Work { return argsOf(input{"args": []byte(args)}) }
	filler := strings.Repeat("a", 24)
	for _, args := range []string{
		`{"a":[{"apiKey":1}]}`, `{"OAuth":null}`, `{"x":{"env":{}}}`, `["use sk-` + filler + `"]`, `{"ghp_` + filler + `":1}`,
		`"postgres://me:pw@db/x"`, `"Bearer ` + filler + `"`, `"https://h/?access_token=x"`, `"{\"env\":{\"A\":\"b\"}}"`,
		`"` + strings.Repeat("aB3", 12) + `"`, `{"apiToken":"x"}`, `{"auth_key":"x"}`, `{"APIKeys":[]}`, `{"PGPASSWORD":"x"}`,
		`{"apikey":"x"}`, `{"key2":"x"}`, `{"Authorization":"x"}`, `{"accessTokens":["x"]}`, `"run --auth=x"`, `"cut {\"apiToken\": \"x"`,
		`"Server=db;Password=x"`, `"--env=API_TOKEN=x"`, `"url=https://h/?key=x"`, `"tokens=5x"`, `{"authentication":"x"}`, `{"SIGNINGKEY":"x"}`,
	} {
		assert.Equal(t, messages.Work{ArgsHidden: true}, given(args), args)
	}
	for _, args := range []string{
		`{"author":"ann"}`, `{"keyword":"x"}`, `{"maxTokens":5}`, `{"monkey":1,"tokenizer":"a"}`, `"{\"author\":\"ann\"}"`,
		`"author=ann max_tokens=5"`, `"review the auth module at ` + strings.Repeat("a1", 20) + `"`,
	} {
		assert.Equal(t, args, string(given(args).Args))
		assert.Len(t, given(args).ArgsDigest, 32)
	}
	for args, want := range map[string]string{
		`{"b": 9007199254740993, "a": {"z":"<\u0041>", "env":"prod"}}`: `{"a":{"env":"prod","z":"<A>"},"b":9007199254740993}`,
		` [ ] `: `[]`,
	} {
		assert.Equal(t, want, string(given(args).Args))
	}

	none := argsOf(input{"script": []byte(`"one"`)})
	assert.Nil(t, none.Args)
	assert.Equal(t, none, argsOf(input{"script": []byte(`"one"`), "args": []byte("null")}))
	assert.NotEqual(t, none, argsOf(input{"script": []byte(`"other"`)}))
}
