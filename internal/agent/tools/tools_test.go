package tools

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
)

func TestTheTranslatorsKnowEveryTool(t *testing.T) {
	var names []string
	for _, tool := range table() {
		names = append(names, tool.name)
	}
	assert.ElementsMatch(t, agent.ToolNames(), names)
}

func TestArguments(t *testing.T) {
	for _, c := range []struct {
		tool, given string
		want        arguments
		problem     string
	}{
		{tool: "wait_for", given: "", want: arguments{}},
		{tool: "wait_for", given: `{"chats": null, "any": ""}`, want: arguments{}},
		{tool: "wait_for", given: `{"names": "a, b", "Any": "true"}`, want: arguments{"chats": []string{"a", "b"}, "any": true}},
		{tool: "wait_for", given: `{"chats": "[\"a\"]", "timeout": 1e99}`, want: arguments{"chats": []string{"a"}, "timeout_seconds": float64(1 << 30)}},
		{tool: "wait_for", given: `{"timeoutMs": 1500}`, want: arguments{"timeout_seconds": 1.5}},
		{tool: "stop_chat", given: `{"sessionId": 7}`, want: arguments{"chat": "7"}},
		{tool: "wait_for", given: `{"timeout": "NaN"}`, problem: `timeout_seconds cannot be "NaN"`},
		{tool: "read_chat", given: `{"chat": "a", "offset": -1}`, problem: "offset cannot be -1"},
		{tool: "stop_chat", given: `{"chat": ["a", "b"]}`, problem: `chat cannot be ["a","b"]`},
		{tool: "stop_chat", given: `{"chat": "a", "name": "b"}`, problem: "chat is given twice"},
		{tool: "list_chats", given: `[]`, problem: "must be a JSON object"},
		{tool: "send_message", given: `{"to": "a", "text": " "}`, problem: "send_message did nothing: text is missing. It takes {to: string, text: string}"},
		{tool: "spawn_chat", given: `{"prompt": "p", "policy": "approve-all"}`, problem: `it has no argument "policy"`},
	} {
		tool := table()[slices.IndexFunc(table(), func(t tool) bool { return t.name == c.tool })]
		got, err := readArguments(&tool, []byte(c.given))
		assert.Equal(t, c.want, got, c.given)
		if c.problem != "" {
			assert.ErrorContains(t, err, c.problem)
		}
	}
}

func TestAnAgentCannotEndItsFence(t *testing.T) {
	assert.Equal(t, "~~~~~~\na\n~~~~\nb\n~~~~~~", fence("a\n~~~~\nb"))
}
