package acp

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	able = `{"protocolVersion":1,"_meta":{"steering":{"supported":true}},"authMethods":[{"id":"k","name":"API key"}],` +
		`"agentCapabilities":{"loadSession":true,"sessionCapabilities":{"resume":{},"fork":{}}}}`
	loadOnly = `{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}`
	session  = `{"sessionId":"s","modes":{"currentModeId":"auto","availableModes":[{"id":"auto"},{"id":"plan"}]},"configOptions":[` +
		`{"id":"m","category":"model","currentValue":"small","options":[{"group":"g","options":[{"value":"small"},{"value":"big"}]}]},` +
		`{"id":"think","category":"thought_level","currentValue":"low"}]}`
)

// rig plays the agent by hand.
type rig struct {
	*testing.T
	translator agent.Translator
	out        agent.Output
}

func greeted(t *testing.T, launch agent.Launch, greeting string) *rig {
	r := &rig{T: t, translator: New(launch, "Run login.")}
	r.translator.Start(&r.out)
	r.reply(r.next("initialize"), greeting)
	return r
}

func prompted(t *testing.T) (*rig, frame) {
	r := greeted(t, agent.Launch{}, able)
	r.reply(r.next(methodNew), session)
	r.send(agent.Prompt{PromptID: "p", Blocks: messages.Text("hi")})
	r.events()
	return r, r.next(methodPrompt)
}

func (r *rig) send(c agent.Command) { r.translator.Send(c, &r.out) }
func (r *rig) say(line string)      { r.translator.Read([]byte(line), &r.out) }

func (r *rig) reply(to frame, result string) {
	r.say(fmt.Sprintf(`{"id":%s,"result":%s}`, to.ID, result))
}

func (r *rig) failWith(to frame, code int, message string) {
	r.say(fmt.Sprintf(`{"id":%s,"error":{"code":%d,"message":%q}}`, to.ID, code, message))
}

func (r *rig) fail(to frame, code int) {
	r.say(fmt.Sprintf(`{"id":%s,"error":{"code":%d,"message":"no","data":{"details":"why"}}}`, to.ID, code))
}

// next takes the next line written to the agent. A response has no method.
func (r *rig) next(method string) (f frame) {
	r.Helper()
	line, rest, _ := bytes.Cut(r.out.Stdin, []byte("\n"))
	r.out.Stdin = rest
	require.NoError(r, jsonx.Unmarshal(line, &f))
	require.Equal(r, method, f.Method)
	return f
}

func (r *rig) events() []agent.Event {
	events := r.out.Events
	r.out.Events = nil
	return events
}

func (r *rig) heard(want ...agent.Event) {
	r.Helper()
	require.Equal(r, want, r.events())
}

func only[E agent.Event](r *rig) E {
	r.Helper()
	events := r.events()
	require.Len(r, events, 1)
	event, ok := events[0].(E)
	require.True(r, ok, "%#v", events[0])
	return event
}

func notification(update string) string {
	return `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":` + update + `}}`
}

func chunk(quoted string) string {
	return notification(`{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":` + quoted + `}}`)
}
