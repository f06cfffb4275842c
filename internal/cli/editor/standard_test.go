package editor

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestAnAgentsUpdatesAreCutToTheStandard(t *testing.T) {
	const call, plan, chunk = `"sessionUpdate":"tool_call","toolCallId":"t"`, `"sessionUpdate":"plan"`, `"sessionUpdate":"agent_message_chunk"`
	for _, c := range []struct{ kind, given, want string }{
		{"weather", `"sessionUpdate":"weather"`, ""},
		{"user_message_chunk", `"sessionUpdate":"user_message_chunk","content":{"type":"text","text":"echo"}`, ""},
		{"usage_update", `"sessionUpdate":"usage_update","used":-1,"size":9`, ""},
		{"agent_message_chunk", chunk + `,"content":{"type":"hologram"}`, ""},
		{"agent_message_chunk", chunk + `,"content":{"type":"text","text":"a\ud83d"},"odd":1`, chunk + `,"content":{"text":"a�","type":"text"}`},
		{"tool_call", call + `,"kind":"dance","status":"cancelled","locations":null`, call + `,"status":"failed","title":"Tool"`},
		{"tool_call", call + `,"title":"x","content":[{"type":"terminal","terminalId":"1"}]`, call + `,"title":"x","content":[]`},
		{"plan", plan + `,"entries":[7,{"content":"a"}]`, plan + `,"entries":[{"content":"a","priority":"medium","status":"pending"}]`},
	} {
		var out strings.Builder
		b := bridge{editor: editor{out: &out}, chats: map[string]*chat{"c": {id: "c", ref: "c"}}}
		update := record.Update{Kind: c.kind, Body: jsonx.Raw("{" + c.given + "}")}
		b.hear(&messages.Record{SessionID: "c", Seq: 1, Dir: record.DirIn, Kind: c.kind, Msg: update.AppendMsg(nil, "c")})
		if c.want == "" {
			assert.Empty(t, out.String())
			continue
		}
		assert.NotContains(t, out.String(), `\ud83d`)
		assert.JSONEq(t, `{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"c","update":{`+c.want+"}}}", out.String())
	}
}

func TestARefusalIsNoCallForALogin(t *testing.T) {
	got := standardError(rpcerr.Refused("queue_full", "full"))
	assert.Equal(t, messages.CodeInternal, got.Code)
	assert.Equal(t, "queue_full", got.Reason())
}

func TestOurOwnStopReasonsBecomeStandardOnes(t *testing.T) {
	for ours, want := range map[string]string{"withdrawn": "cancelled", "steered": "end_turn", "unknown": "end_turn", "refusal": "refusal"} {
		assert.Equal(t, want, standardStop(ours), ours)
	}
}
