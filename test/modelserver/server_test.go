package modelserver

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
)

func post(t *testing.T, s *Server, stream bool, messages ...jsonx.Object) (int, io.Reader) {
	t.Helper()
	body := jsonx.Must(jsonx.Object{"model": "m", "stream": stream, "tools": []int{1}, "messages": messages})
	res, err := http.Post(s.URL()+"/v1/messages?beta=true", "application/json", bytes.NewReader(body))
	require.NoError(t, err)
	t.Cleanup(func() { _ = res.Body.Close() })
	return res.StatusCode, res.Body
}

func ask(t *testing.T, s *Server, messages ...jsonx.Object) (int, string) {
	t.Helper()
	status, body := post(t, s, false, messages...)
	data, err := io.ReadAll(body)
	require.NoError(t, err)
	return status, string(data)
}

func user(content any) jsonx.Object { return jsonx.Object{"role": "user", "content": content} }

func TestDirectives(t *testing.T) {
	s := Start()
	defer s.Close()
	for prompt, want := range map[string]string{
		"hello": `"text":"Echo: hello"`,
		"<system-reminder>SAY no</system-reminder> SAY yes": `"text":"yes"`,
		"THINK so":                   `"thinking":"Let me think."`,
		"WRITE /a b c ALSO SLEEP 2":  `"command":"sleep 2"`,
		`MCP db query {"q":1}`:       `"name":"mcp__db__query","input":{"q":1}`,
		`TOOL Read {oops}`:           `mock script error`,
		"BGAGENT SLEEP 1 NEXT SAY x": `"prompt":"SLEEP 1 THEN SAY x","run_in_background":true`,
		`WORKFLOW w agents=3 fail=1`: `[\"HTTP 400\",\"SAY part 2\",\"SAY part 3\"]`,
		`WORKFLOW w {"pr":12}`:       `"args":{"pr":12}`,
		"<task-notification><status>failed</status></task-notification>": "Noted: task failed.",
	} {
		_, got := ask(t, s, user(prompt))
		assert.Contains(t, got, want, prompt)
	}
}

func TestLaterStepsSeeResultsAndSteers(t *testing.T) {
	s := Start()
	defer s.Close()
	_, got := ask(t, s, user("first"), jsonx.Object{"role": "assistant"}, user("BASH ls"), jsonx.Object{"role": "assistant"},
		user([]jsonx.Object{
			{"type": "tool_result", "content": "a.txt"},
			{"type": "text", "text": "<system-reminder>A message came while you were working:\nuse tabs\n\nObey.</system-reminder>"},
		}))
	assert.Contains(t, got, "Done. Result: a.txt Steer: use tabs")
	assert.Equal(t, []string{"first", "BASH ls"}, s.Requests()[0].History)
	assert.True(t, s.Saw("working:\nuse tabs"))
	assert.False(t, s.Saw("use spaces"))
	assert.Empty(t, s.Runs("BASH ls"), "only a turn's first step is a run")
}

func TestFailuresRunOut(t *testing.T) {
	s := Start()
	defer s.Close()
	for _, want := range []int{429, 429, 200} {
		status, _ := ask(t, s, user("HTTP 429 2"))
		assert.Equal(t, want, status)
	}
}

func TestGateHoldsTheRestOfTheText(t *testing.T) {
	s := Start()
	defer s.Close()
	_, body := post(t, s, true, user("GATE g"))
	lines := bufio.NewReader(body)
	for line := ""; !strings.Contains(line, "Waiting."); {
		var err error
		line, err = lines.ReadString('\n')
		require.NoError(t, err)
	}
	assert.LessOrEqual(t, lines.Buffered(), len("\n"))
	s.Open("g")
	rest, err := io.ReadAll(lines)
	require.NoError(t, err)
	assert.Contains(t, string(rest), "Passed.")
	assert.Contains(t, string(rest), "message_stop")
}

func TestTheBillIsWhatTheClientWasTold(t *testing.T) {
	s := Start()
	defer s.Close()
	s.Surcharge(1000)
	_, got := ask(t, s, user("SAY hi"))
	bill := s.Bill()
	assert.Contains(t, got, fmt.Sprintf(`"input_tokens":%d,"output_tokens":%d`, bill.InputTokens, bill.OutputTokens))
	assert.Greater(t, bill.OutputTokens, int64(1000))

	ask(t, s, user("HTTP 500"))
	assert.Equal(t, bill, s.Bill())
	post(t, s, true, user("GATE g"))
	assert.Equal(t, Bill{2, 1, s.Bill().InputTokens, bill.OutputTokens + 1}, s.Bill())
}

func TestASpentWindowRejectsUntilItsReset(t *testing.T) {
	s := Start()
	defer s.Close()
	over := Window{Spent: true, Reset: time.Now().Add(-time.Second)}
	for account, want := range map[Account]int{
		{FiveHour: Window{Spent: true}}: 429, {FiveHour: over}: 200, {FiveHour: over, Week: Window{Spent: true}}: 429, {Week: Window{Used: 0.95}}: 200,
	} {
		s.SetAccount(account)
		status, _ := ask(t, s, user("hello"))
		assert.Equal(t, want, status, account)
	}
	assert.Equal(t, 2, s.Rejected())
	assert.Equal(t, 2, s.Bill().Calls)
}
