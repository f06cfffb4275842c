package claude

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// Steps of a script that are not lines from Claude Code.
const (
	doPrompt = "prompt"
	doCancel = "cancel"
)

func TestTurnRaces(t *testing.T) {
	queued, begun, cancelled, completed := lifecycle("queued"), lifecycle("started"), lifecycle("cancelled"), lifecycle("completed")
	const aborted = `{"type":"result","is_error":true,"terminal_reason":"aborted_streaming","origin":{"kind":"task-notification"}}`
	for name, c := range map[string]struct{ script, want []string }{
		"cancel before the start gets no result": {
			[]string{doPrompt, queued, doCancel, cancelled}, []string{"p:cancelled"}},
		"cancel as the turn completes": {
			[]string{doPrompt, begun, initFrame, doCancel, ourResult, completed}, []string{"p:cancelled"}},
		"a result after the prompt was given up": {
			[]string{doPrompt, begun, doCancel, cancelled, initFrame, ourResult}, []string{"p:cancelled"}},
		"a cancel does not reach the next prompt": {
			[]string{doCancel, doPrompt, begun, initFrame, ourResult}, []string{"p:end_turn"}},
		"the empty turn after a resume settles nothing": {
			[]string{doPrompt, initFrame, emptyResult, queued, begun, emptyResult}, nil},
		"another message's result settles nothing": {
			[]string{doPrompt, begun, initFrame, `{"type":"result","user_message_uuids":["other"]}`}, nil},
		"a prompt waits behind Claude's own turn": {
			[]string{initFrame, requesting, doPrompt, queued, taskResult, begun, initFrame, requesting, ourResult, completed},
			[]string{"opened", ":end_turn", "p:end_turn"}},
		"a prompt joins Claude's own turn": {
			[]string{initFrame, requesting, doPrompt, queued, begun, completed, ourResult}, []string{"opened", ":end_turn", "p:end_turn"}},
		"a prompt joins it and is not listed": {
			[]string{initFrame, requesting, doPrompt, queued, begun, taskResult, completed}, []string{"opened", ":end_turn", "p:end_turn"}},
		"Claude's own turn overtakes a prompt": {
			[]string{doPrompt, initFrame, requesting, queued, taskResult, begun, initFrame, ourResult}, []string{"p:end_turn"}},
		"cancel ends both": {
			[]string{initFrame, requesting, doPrompt, queued, doCancel, cancelled, aborted}, []string{"opened", "p:cancelled", ":cancelled"}},
		"text outside a turn opens none that could never end": {
			[]string{assistant("m", "late")}, nil},
		"no uuids and no lifecycle": {
			[]string{doPrompt, delta("hi"), bareResult, bareResult}, []string{"p:end_turn"}},
		"no uuids behind Claude's own turn": {
			[]string{initFrame, requesting, doPrompt, bareResult, initFrame, bareResult}, []string{"opened", ":end_turn", "p:end_turn"}},
		"refused": {
			[]string{doPrompt, lifecycle("refused")}, []string{"p:failed"}},
		"too many model calls": {
			[]string{doPrompt, `{"type":"result","subtype":"error_max_turns","is_error":true}`}, []string{"p:max_turn_requests"}},
		"a result with odd parts still ends the turn": {
			[]string{doPrompt, `{"usage":[],"modelUsage":3,"errors":{},"result":{},"is_error":true,"type":"result"}`}, []string{"p:failed"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := ready(t)
			for _, step := range c.script {
				switch step {
				case doPrompt:
					r.prompt("p", "hello")
				case doCancel:
					r.send(agent.Cancel{})
				default:
					r.read(step)
				}
			}
			assert.Equal(t, c.want, r.turns())
		})
	}
}

func TestCancelDropsWhatIsQueued(t *testing.T) {
	r := inTurn(t)
	r.send(agent.Cancel{})
	assert.JSONEq(t, `{"subtype":"interrupt","cancel_queued":true}`, r.sent("request"))
}

func TestTextComesOnceAndBlocksStayApart(t *testing.T) {
	for name, c := range map[string]struct {
		lines []string
		want  string
	}{
		"two messages": {[]string{
			messageStart("a"), blockStart, delta("On"), delta("e."), assistant("a", "One."),
			messageStart("b"), blockStart, delta("Two."), assistant("b", "Two."),
		}, "One.\n\nTwo."},
		"frames after all blocks": {[]string{
			messageStart("a"), blockStart, delta(`One.\n`), blockStart, delta("Two."), assistant("a", `One.\n`), assistant("a", "Two."),
		}, "One.\n\nTwo."},
		"not streamed":            {[]string{assistant("a", "Same"), assistant("b", "Same")}, "Same\n\nSame"},
		"streamed, then not":      {[]string{messageStart("a"), delta("One"), assistant("a", "One"), assistant("b", "Two")}, "One\n\nTwo"},
		"no message_start":        {[]string{delta("Hi"), assistant("a", "Hi")}, "Hi"},
		"only in the result":      {[]string{`{"type":"result","result":"Printed"}`}, "Printed"},
		"an emoji cut in two":     {[]string{delta(`a\ud83d`), delta("b\xf0\x9f")}, "a\ufffdb\ufffd\ufffd"},
		"a note about the model":  {[]string{`{"type":"user","message":{"content":"<local-command-stdout>Set</local-command-stdout>"}}`}, ""},
		"a delta in another form": {[]string{`{"event":{"delta":{"text":"Hi","type":"text_delta"},"type":"content_block_delta"}, "type":"stream_event"}`}, "Hi"},
	} {
		t.Run(name, func(t *testing.T) {
			r := inTurn(t)
			r.read(c.lines...)
			assert.Equal(t, c.want, r.said(record.KindMessageChunk))
		})
	}
}

func TestNoise(t *testing.T) {
	r := started(t, agent.Launch{})
	r.read("Welcome!", initialized, "", `{"level":"info"}`, `{"type":"keep_alive"}`, `{"type":"assistant","mess`)
	assert.Equal(t, []agent.Noise{{Text: "Welcome!"}, {Text: `{"level":"info"}`}, {Text: `{"type":"assistant","mess`}}, all[agent.Noise](r))
	one[agent.Ready](r)
}

func TestServers(t *testing.T) {
	r := ready(t)
	const frame = `{"type":"system","subtype":"init","mcp_servers":[{"name":"a","status":"connected"},` +
		`{"name":"b","status":"needs-auth"},{"name":"c","status":"disabled"},{"name":"d","status":"pending"}]}`
	r.read(frame, frame)
	assert.Equal(t, agent.Servers{{Name: "a", Status: "connected"}, {Name: "b", Status: "failed"}, {Name: "d", Status: "pending"}}, one[agent.Servers](r))
}
