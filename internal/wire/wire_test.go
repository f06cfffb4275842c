package wire_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func call(method, params string) string {
	return `{"id":7,"method":"` + method + `","params":` + params + `}`
}

func edit(params string) string { return call("_acpmux/queue_edit", `{"sessionId":"s",`+params+`}`) }

func TestDecodeRefusesWithTheCause(t *testing.T) {
	for _, c := range []struct {
		line, id string
		code     int
		cause    string
	}{
		{`{"id":7`, "null", -32700, "not valid JSON"},
		{`[{"id":7}]`, "null", -32600, "batches"},
		{`null`, "null", -32600, "one JSON object"},
		{`{"id":{},"method":"authenticate"}`, "null", -32600, "an id is"},
		{`{"id":"x","method":3}`, `"x"`, -32600, "needs a method"},
		{call("nope", `{}`), "7", -32601, `"nope"`},
		{call("_acpmux/info", `[]`), "7", -32602, "bad params"},
		{call("_acpmux/info", `null`), "7", -32602, "needs a sessionId"},
		{call("_acpmux/rename", `{"sessionId":"s","newName":"../x"}`), "7", -32602, "not a chat name"},
		{call("_acpmux/events", `{"sessionId":"s","afterSeq":-1}`), "7", -32602, "afterSeq"},
		{call("_acpmux/mcp/reconnect", `{"sessionId":"s"}`), "7", -32602, "server is missing"},
		{call("_acpmux/workflow_stop", `{"sessionId":"s"}`), "7", -32602, "subagentSessionId is missing"},
		{call("session/prompt", `{"sessionId":"s","prompt":[{"type":"text","text":" "}]}`), "7", -32602, "empty"},
		{call("session/prompt", `{"sessionId":"s","prompt":[{"type":"audio"}]}`), "7", -32602, `"audio"`},
		{edit(`"op":"shuffle"`), "7", -32602, `"shuffle"`},
		{edit(`"op":"withdraw"`), "7", -32602, "promptId is missing"},
		{edit(`"op":"withdraw","promptId":"a\nb"`), "7", -32602, "one line"},
		{edit(`"op":"move","promptId":"p"`), "7", -32602, "needs an index"},
		{edit(`"op":"update","promptId":"p"`), "7", -32602, "a prompt or a text"},
		{edit(`"op":"update","promptId":"p","prompt":[]`), "7", -32602, "empty"},
	} {
		in := wire.Decode([]byte(c.line))
		require.NotNil(t, in.Err, c.line)
		assert.Nil(t, in.Request, c.line)
		assert.Equal(t, c.id, string(in.ID), c.line)
		assert.Equal(t, c.code, in.Err.Code, c.line)
		assert.Contains(t, in.Err.Message, c.cause, c.line)
	}
}

func TestDecodeRoutesAndKeepsNothingOfTheLine(t *testing.T) {
	id := jsonx.Raw("7")
	for text, want := range map[string]wire.Incoming{
		"\r\n":                               {},
		`{"id":7,"result":{}}`:               {},
		call("_acpmux/workflows", `{}`):      {ID: id, Request: &messages.ListWorkflows{}},
		call("_acpmux/info", `{"name":"s"}`): {ID: id, Ref: "s", Request: &messages.GetInfo{SessionID: "s"}},
		edit(`"op":"resume"`):                {ID: id, Ref: "s", Request: &messages.EditQueue{SessionID: "s", Op: "resume"}},

		`{"method":"session/cancel","params":{"session":"s"}}`: {Ref: "s", Request: &messages.Cancel{SessionID: "s"}},
	} {
		line := []byte(text)
		in := wire.Decode(line)
		clear(line)
		if want.Request != nil {
			want.Method = wire.MethodOf(want.Request)
		}
		assert.Equal(t, want, in, text)
	}
}

func TestEveryMethodSurvivesEncoding(t *testing.T) {
	for _, name := range wire.Names() {
		method, _ := wire.Lookup(name)
		line, err := wire.AppendRequest(nil, 7, method.Request())
		require.NoError(t, err, name)
		in := wire.Decode(line)
		assert.Equal(t, "7", string(in.ID), name)
		if in.Err != nil {
			assert.Equal(t, -32602, in.Err.Code, name)
		} else {
			assert.Equal(t, name, in.Request.Method())
		}
	}
}

func TestAReplyIsOneLineAndBounded(t *testing.T) {
	for want, result := range map[string]any{
		`"result":"a\nb"}`: "a\nb", "encoding_failed": make(chan int), "message.too_large": strings.Repeat("x", wire.MaxOut),
	} {
		line := string(wire.AppendReply([]byte("before\n"), jsonx.Raw("7"), result, nil))
		require.Less(t, len(line), 1000)
		assert.Regexp(t, `^before\n\{"jsonrpc":"2.0","id":7,.*\n$`, line)
		assert.Contains(t, line, want)
	}
}

func TestAnUpdateCarriesItsPlaceWhichTheAgentCannotForge(t *testing.T) {
	for _, chat := range []string{"short", "0192f7a0-0000-7000-8000-000000000000"} {
		for meta, want := range map[string]string{
			"": `{"acpmux":{"seq":3,"at":9,"kind":"agent_message_chunk"}}`,
			`{"x":1,"acpmux":{"subagent":"w","seq":99,"replay":true}}`: `{"x":1,"acpmux":{"subagent":"w","seq":3,"at":9,"kind":"agent_message_chunk"}}`,
		} {
			update := record.Update{Kind: record.KindMessageChunk, Text: "hi\n"}
			if meta != "" {
				update.Meta = jsonx.Raw(meta)
			}
			r := messages.Record{SessionID: chat, Seq: 3, At: 9, Dir: record.DirIn, Kind: update.Kind, Msg: update.AppendMsg(nil, chat)}
			var note struct {
				Method string    `json:"method"`
				Params jsonx.Raw `json:"params"`
			}
			require.NoError(t, jsonx.Unmarshal(wire.AppendUpdate(nil, &r, false), &note))
			assert.JSONEq(t, `{"sessionId":"`+chat+`","_meta":`+want+`,"update":`+string(update.AppendBody(nil))+`}`, string(note.Params))
			assert.Equal(t, "hi\n", textOf(t, wire.DecodeEvent(note.Method, note.Params)))

			require.NoError(t, jsonx.Unmarshal(wire.AppendRecord(nil, &r), &note))
			assert.Equal(t, &r, wire.DecodeEvent(note.Method, note.Params))
		}
	}
}

func textOf(t *testing.T, event messages.Event) string {
	r, ok := event.(*messages.Record)
	require.True(t, ok)
	update, err := record.ParseUpdate(r.Kind, r.Msg)
	require.NoError(t, err)
	return update.Text
}
