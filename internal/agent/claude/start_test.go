package claude

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestPlanFlags(t *testing.T) {
	for name, c := range map[string]struct {
		launch agent.Launch
		want   []string
		newID  bool
	}{
		"new": {agent.Launch{}, []string{"--permission-mode=default"}, true},
		"resume": {agent.Launch{Resume: "a", Settings: record.Settings{Mode: "plan", Model: "--help", Effort: "low"}},
			[]string{"--permission-mode=plan", "--model=--help", "--effort=low", "--resume=a"}, false},
		"fork": {agent.Launch{Resume: "a", Fork: true, ForkAt: "m"},
			[]string{"--permission-mode=default", "--resume=a", "--fork-session", "--resume-session-at=m"}, true},
		"fork of nothing": {agent.Launch{Fork: true, ForkAt: "m"}, []string{"--permission-mode=default"}, true},
		"effort changed since": {agent.Launch{Settings: record.Settings{Effort: "low", Config: map[string]jsonx.Raw{"effort": []byte(`"max"`)}}},
			[]string{"--permission-mode=default", "--effort=max"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			r := started(t, c.launch)
			r.read(initialized)
			args := r.tr.Plan().Args
			if id := one[agent.Ready](r).AgentSessionID; c.newID {
				c.want = append(c.want, "--session-id="+id)
				assert.NotEqual(t, args, New(c.launch).Plan().Args, "each launch has an id of its own")
			} else {
				assert.Equal(t, c.launch.Resume, id)
			}
			assert.Equal(t, c.want, args[slices.Index(args, "stdio")+1:])
		})
	}
}

func TestMCPSecretsGoInAFile(t *testing.T) {
	plan := New(agent.Launch{Chat: "c", PrivateDir: "/private", MCPServers: []jsonx.Raw{
		[]byte(`{"name":"a","command":"run","args":["-x"],"env":[{"name":"KEY","value":"secret"}]}`),
		[]byte(`{"type":"http","name":"b","url":"http://localhost/b","headers":[{"name":"Authorization","value":"secret"}]}`),
		[]byte(`{"type":"sse","name":"c","url":"http://localhost/c"}`),
	}}).Plan()
	assert.Contains(t, plan.Args, "--mcp-config=/private/mcp-c.json")
	assert.JSONEq(t, `{"mcpServers":{
		"a":{"type":"stdio","command":"run","args":["-x"],"env":{"KEY":"secret"}},
		"b":{"type":"http","url":"http://localhost/b","headers":{"Authorization":"secret"}},
		"c":{"type":"sse","url":"http://localhost/c"}}}`, string(plan.Files["/private/mcp-c.json"]))
}

func TestABadMCPServerFailsTheStart(t *testing.T) {
	for server, cause := range map[string]string{
		`{"name":"a","env":{"KEY":"v"}}`: "not an MCP server",
		`{"command":"run"}`:              "no name",
		`{"name":"a"}`:                   "no command",
		`{"name":"a","type":"http"}`:     "no url",
		`{"name":"a","type":"ws"}`:       "use stdio, http or sse",
		`{"name":"ok","command":"run"}`:  "two MCP servers",
	} {
		r := started(t, agent.Launch{MCPServers: []jsonx.Raw{[]byte(`{"name":"ok","command":"run"}`), []byte(server)}})
		assert.Contains(t, one[agent.StartFailed](r).Err.Message, cause)
	}
}

func TestNothingComesBeforeReady(t *testing.T) {
	r := started(t, agent.Launch{Resume: "s"})
	assert.JSONEq(t, `{"subtype":"initialize","perTaskStopAffordance":true}`, r.sent("request"))
	r.read(initFrame, emptyResult)
	assert.Empty(t, r.events)
	r.read(initialized)
	assert.IsType(t, agent.Ready{}, r.events[0])
	assert.Equal(t, "s", one[agent.Conversation](r).AgentSessionID)
	assert.Empty(t, r.turns())
}

func TestAStartFailsOnce(t *testing.T) {
	r := started(t, agent.Launch{})
	r.read(`{"type":"control_response","response":{"subtype":"error","request_id":"$R","error":"no"}}`, `{"type":"result","is_error":true}`, initialized)
	require.Len(t, r.events, 1)
	assert.Equal(t, "Claude Code did not start: no", one[agent.StartFailed](r).Err.Message)
}

func TestSetConfig(t *testing.T) {
	const done = `{"type":"control_response","response":{"subtype":"success","request_id":"$R"}}`
	for level, sent := range map[string]string{`"high"`: `"high"`, `"default"`: `null`} {
		r := ready(t)
		r.send(agent.SetConfig{Key: "k", ConfigID: "effort", Value: []byte(level)})
		assert.JSONEq(t, `{"subtype":"apply_flag_settings","settings":{"effortLevel":`+sent+`}}`, r.sent("request"))
		r.read(done, done)
		assert.Contains(t, string(one[agent.Answered](r).Result), `"currentValue":`+level)
	}
	for id, cause := range map[string]string{"effort": "one of default, low, high", "colour": `no option "colour"`} {
		r := ready(t)
		r.send(agent.SetConfig{Key: "k", ConfigID: id, Value: []byte(`7`)})
		assert.Contains(t, one[agent.Answered](r).Err.Message, cause)
	}
}

func TestPromptLine(t *testing.T) {
	r := ready(t)
	r.send(agent.Prompt{PromptID: "p", Blocks: []messages.Block{
		{Type: "text", Text: "look"},
		{Type: "text"},
		{Type: "image", MimeType: "image/png", Data: "aW1n"},
		{Type: "resource", Resource: &messages.Resource{URI: "a.pdf", MimeType: "application/pdf", Blob: "cGRm"}},
		{Type: "resource", Resource: &messages.Resource{URI: "b.txt", Text: "words"}},
		{Type: "resource", Resource: &messages.Resource{URI: "c.csv", Blob: "YSxi"}},
		{Type: "resource_link", Name: "d", URI: "file:///d"},
	}})
	first := r.sent("uuid")
	assert.JSONEq(t, `{"type":"user","uuid":"`+first+`","parent_tool_use_id":null,"origin":{"kind":"human"},"message":{"role":"user","content":[
		{"type":"text","text":"look"},
		{"type":"image","source":{"type":"base64","media_type":"image/png","data":"aW1n"}},
		{"type":"document","source":{"type":"base64","media_type":"application/pdf","data":"cGRm"}},
		{"type":"text","text":"<context ref=\"b.txt\">\nwords\n</context>"},
		{"type":"text","text":"<context ref=\"c.csv\">\na,b\n</context>"},
		{"type":"text","text":"[d](file:///d)"}]}}`, r.sent())

	r.read(bareResult, initFrame)
	r.send(agent.Prompt{PromptID: "p", TurnID: "another", Blocks: messages.Text("/clear"), FromAgent: true})
	assert.NotEqual(t, first, r.sent("uuid"))
	assert.JSONEq(t, `{"type":"user","uuid":"`+r.sent("uuid")+`","parent_tool_use_id":null,"client_composed":true,"priority":"later",
		"message":{"role":"user","content":"/clear"}}`, r.sent())
}

func TestAPromptThatCannotBeSentEndsAtOnce(t *testing.T) {
	for cause, block := range map[string]messages.Block{
		"empty":   {Type: "text", Text: " "},
		`"audio"`: {Type: "audio", Data: "AA=="},
		"a.zip":   {Type: "resource", Resource: &messages.Resource{URI: "a.zip", Blob: "/w=="}},
	} {
		r := ready(t)
		r.send(agent.Prompt{PromptID: "p", Blocks: []messages.Block{block}})
		assert.Contains(t, one[agent.TurnEnded](r).Err.Message, cause)
		assert.Len(t, r.stdin, 1, "only initialize was sent")
	}
}
