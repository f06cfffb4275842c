package claude

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// rig drives a translator, and checks that all it says is well-formed.
type rig struct {
	t       testing.TB
	tr      agent.Translator
	events  []agent.Event
	stdin   []string
	opening []string
	// uuid is that of the latest prompt. It stands in for $U in a line.
	uuid string
	// steerUUID is that of the latest steer, and stands in for $S. steerIDs gives each steer's id by its uuid.
	steerUUID string
	steerIDs  map[string]string
}

const initialized = `{"type":"control_response","response":{"subtype":"success","request_id":"$R",` +
	`"response":{"models":[{"value":"default","supportedEffortLevels":["low","high"]}]}}}`

func started(t testing.TB, launch agent.Launch) *rig {
	launch.Chat, launch.Cwd = "chat", "/work-dir"
	r := &rig{t: t, tr: New(launch), steerIDs: map[string]string{}}
	r.do(r.tr.Start)
	if len(r.stdin) > 0 { // all before initialize, which stays the first line
		r.opening, r.stdin = r.stdin[:len(r.stdin)-1], r.stdin[len(r.stdin)-1:]
	}
	return r
}

func ready(t testing.TB) *rig {
	r := started(t, agent.Launch{})
	r.read(initialized)
	r.events = nil
	return r
}

// inTurn is a rig whose prompt "p" is being answered.
func inTurn(t testing.TB) *rig {
	r := ready(t)
	r.prompt("p", "hello")
	r.read(lifecycle("queued"), lifecycle("started"), initFrame)
	r.events = nil
	return r
}

func (r *rig) do(step func(*agent.Output)) {
	var out agent.Output
	step(&out)
	for line := range strings.Lines(string(out.Stdin)) {
		r.wellFormed([]byte(strings.TrimSuffix(line, "\n")))
		r.stdin = append(r.stdin, line)
	}
	for _, event := range out.Events {
		switch e := event.(type) {
		case agent.Update:
			r.wellFormed((*record.Update)(&e).AppendMsg(nil, "chat"))
			require.True(r.t, utf8.ValidString(e.Text))
		case agent.PermissionAsked:
			r.wellFormed(jsonx.Must(e.Request))
		case agent.TurnEnded:
			require.NotEqual(r.t, e.Err == nil, e.StopReason == "", "a turn ends with a reason or an error")
		}
	}
	r.events = append(r.events, out.Events...)
}

func (r *rig) wellFormed(data []byte) {
	if !json.Valid(data) || !utf8.Valid(data) || bytes.ContainsRune(data, '\n') {
		r.t.Fatalf("not one line of JSON: %.500q", data)
	}
}

func (r *rig) send(c agent.Command) { r.do(func(out *agent.Output) { r.tr.Send(c, out) }) }

func (r *rig) prompt(id, text string) {
	r.send(agent.Prompt{PromptID: id, Blocks: messages.Text(text)})
	r.uuid = r.sent("uuid")
}

func (r *rig) steer(id string) (uuid string) {
	r.send(agent.Steer{PromptID: id, Blocks: messages.Text("also this")})
	r.steerUUID = r.sent("uuid")
	r.steerIDs[r.steerUUID] = id
	return r.steerUUID
}

// read takes lines in which $U is the latest prompt's uuid and $R the latest request's id.
func (r *rig) read(lines ...string) {
	for _, line := range lines {
		if strings.Contains(line, "$R") {
			line = strings.ReplaceAll(line, "$R", r.sent("request_id"))
		}
		buffer := []byte(strings.NewReplacer("$U", r.uuid, "$S", r.steerUUID).Replace(line))
		r.do(func(out *agent.Output) {
			r.tr.Read(buffer, out)
			clear(buffer) // no event may point into it
		})
	}
}

// sent is a part of the latest line written.
func (r *rig) sent(path ...string) string { return at([]byte(r.stdin[len(r.stdin)-1]), path...) }

// at is the value at a path: a string as it is, anything else as JSON.
func at(data jsonx.Raw, path ...string) string {
	for _, key := range path {
		data = lenient[input](data)[key]
	}
	if bytes.HasPrefix(data, []byte(`"`)) {
		return lenient[string](data)
	}
	return string(data)
}

func all[E agent.Event](r *rig) []E {
	var found []E
	for _, event := range r.events {
		if e, ok := event.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

func one[E agent.Event](r *rig) E {
	r.t.Helper()
	found := all[E](r)
	require.Len(r.t, found, 1)
	return found[0]
}

func (r *rig) updates(kind string) []agent.Update {
	var found []agent.Update
	for _, u := range all[agent.Update](r) {
		if u.Kind == kind {
			found = append(found, u)
		}
	}
	return found
}

// said joins the chat's own chunks of a kind.
func (r *rig) said(kind string) string {
	var text strings.Builder
	for _, u := range r.updates(kind) {
		if u.Subagent == "" {
			text.WriteString(u.Text)
		}
	}
	return text.String()
}

// turns lists the turns' edges and the steers' fates, such as "opened", "s:read" and "p:end_turn".
func (r *rig) turns() []string {
	var edges []string
	for _, event := range r.events {
		switch e := event.(type) {
		case agent.SteerFate:
			edges = append(edges, e.PromptID+":"+string(e.Fate))
		case agent.TurnOpened:
			edges = append(edges, "opened")
		case agent.TurnEnded:
			if e.Err != nil {
				e.StopReason = "failed"
			}
			edges = append(edges, e.PromptID+":"+e.StopReason)
		}
	}
	return edges
}

const (
	initFrame   = `{"type":"system","subtype":"init","session_id":"s","model":"m","permissionMode":"default","capabilities":["interrupt_send_now_v1"]}`
	requesting  = `{"type":"system","subtype":"status","status":"requesting"}`
	ourResult   = `{"subtype":"success","num_turns":1,"type":"result","user_message_uuids":["$U"]}`
	bareResult  = `{"type":"result","subtype":"success"}`
	taskResult  = `{"type":"result","subtype":"success","num_turns":1,"origin":{"kind":"task-notification"}}`
	emptyResult = `{"type":"result","subtype":"success","num_turns":0,"origin":{"kind":"task-notification"}}`
	blockStart  = `{"type":"stream_event","event":{"type":"content_block_start","content_block":{"type":"text","text":""}}}`
)

func lifecycle(state string) string {
	return `{"type":"command_lifecycle","command_uuid":"$U","state":"` + state + `"}`
}

func success(response string) string {
	return `{"type":"control_response","response":{"subtype":"success","request_id":"$R","response":` + response + `}}`
}

func refusal(text string) string {
	return `{"type":"control_response","response":{"subtype":"error","request_id":"$R","error":"` + text + `"}}`
}

func messageStart(id string) string {
	return `{"type":"stream_event","event":{"type":"message_start","message":{"id":"` + id + `"}}}`
}

func delta(escaped string) string {
	return `{"type":"stream_event","event":{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"` + escaped +
		`"}},"session_id":"35508e2a-2a56-4092-b55b-2e6ff7605773","parent_tool_use_id":null,` +
		`"uuid":"972d57ba-536e-40ef-9437-b233dadfcdcc","api_message_id":"msg_01XFDUDYJgAACzvnptvVoYEL"}`
}

func assistant(id, text string) string {
	return `{"type":"assistant","uuid":"frame-` + id + `","message":{"id":"` + id + `","content":[{"type":"text","text":"` + text + `"}]}}`
}

func toolUse(name, in string) string {
	return `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"` + name + `","input":` + in + `}]}}`
}

func toolResult(fields string) string {
	return `{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t",` + fields + `}]}}`
}

func canUseTool(fields string) string {
	return `{"type":"control_request","request_id":"k","request":{"subtype":"can_use_tool","tool_use_id":"t",` + fields + `}}`
}
