package acp

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestTheErrorsThatAnotherAccountMayNotHave(t *testing.T) {
	for text, want := range map[string]bool{
		"Usage limit reached": true, "rate_limit_error": true, "You reached your\nweekly limit": true, "API Error: 429": true,
		"Please run /login": true, "Invalid API key": true,
		"request 14290 failed": false, "over the size limit": false, "cannot read src/login.ts": false,
		"TypeError\n  at run (cli.js:401:17)\n  at checkQuota (/app/authentication.js:9:1)": false,
	} {
		r, prompt := prompted(t)
		r.failWith(prompt, messages.CodeInternal, text)
		assert.Equal(t, want, only[agent.TurnEnded](r).OutOfService, text)
	}
	r, prompt := prompted(t)
	r.fail(prompt, http.StatusTooManyRequests)
	assert.True(t, only[agent.TurnEnded](r).OutOfService)
}

func TestAConversationIsGoneOnlyIfTheAgentSaysSo(t *testing.T) {
	for text, mayExist := range map[string]bool{
		"database is locked": true, "getaddrinfo: host not found": true, "Internal error": true,
		"Session not found: s": false, "no rollout found for thread id s": false, `Invalid session identifier "s"`: false,
	} {
		r := greeted(t, agent.Launch{Resume: "s"}, loadOnly)
		r.failWith(r.next(methodLoad), messages.CodeInternal, text)
		assert.Equal(t, mayExist, only[agent.ResumeFailed](r).MayExist, text)
	}
}

func TestServersThatTheAgentCannotReachAreLeftOutWithANote(t *testing.T) {
	servers := []jsonx.Raw{[]byte(`{"name":"local"}`), []byte(`{"name":"web","type":"http"}`), []byte(`{"name":"old","type":"sse"}`)}
	r := greeted(t, agent.Launch{MCPServers: servers}, `{"protocolVersion":1,"agentCapabilities":{"mcpCapabilities":{"http":true,"sse":false}}}`)
	assert.JSONEq(t, `{"cwd":"","mcpServers":[{"name":"local"},{"name":"web","type":"http"}]}`, string(r.next(methodNew).Params))
	assert.Contains(t, only[agent.Note](r).Text, `"old" was left out`)
}

func TestAnEditOfWhatDecidesWhatRunsIsSensitive(t *testing.T) {
	for path, sensitive := range map[string]bool{
		"/work/a.txt": false, "src/.gitignore": false, "/work/.gemini/settings.json": true, "/work/.GIT/hooks/x": true,
		"/work/../etc/x": true, "/worker/a.txt": true, "opencode.json": true,
	} {
		call := &messages.ToolCall{Kind: "edit", Locations: jsonx.Must([]jsonx.Object{{"path": path}})}
		assert.Equal(t, sensitive, sensitiveEdit(call, "/work") != "", path)
	}
}

func TestAGrantIsForOneExactCall(t *testing.T) {
	grant := func(id, command string) messages.Grant {
		return grantFor(&messages.ToolCall{ToolCallID: id, Kind: "execute", Title: "Shell", RawInput: jsonx.Must(jsonx.Object{"call_id": id, "command": command})})
	}
	assert.Equal(t, grant("1", "make"), grant("2", "make"))
	assert.NotEqual(t, grant("1", "make").GrantID, grant("1", "make install").GrantID)
}
