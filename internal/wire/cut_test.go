package wire_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const chatID = "00000000-0000-0000-0000-000000000000"

var huge = strings.Repeat("z", wire.MaxOut)

// replied is a result as its client gets it.
func replied[T any](t *testing.T, result T) T {
	t.Helper()
	frame := wire.DecodeFrame(wire.AppendReply(nil, jsonx.Raw("1"), &result, nil))
	require.Nil(t, frame.Error)
	return jsonx.Lenient[T](frame.Result)
}

func asking(id, input string) messages.PendingPermission {
	return messages.PendingPermission{PermissionID: id, Request: messages.PermissionRequest{
		ToolCall: messages.ToolCall{Title: "Write", RawInput: jsonx.Raw(`{"text":"` + input + `","path":"a"}`)},
		Options:  []messages.PermissionOption{{OptionID: "no", Kind: "reject_once"}},
	}}
}

func TestADetailThatIsTooLargeKeepsEveryRequestAndSaysWhatIsCut(t *testing.T) {
	detail := messages.Detail{
		Summary: messages.Summary{Name: "a"}, Models: []messages.Model{{Name: huge}},
		Pending: []messages.PendingPermission{asking("large", huge), asking("small", "z")},
	}
	got := replied(t, detail)
	assert.Equal(t, []any{"a", true, detail.Pending[1]}, []any{got.Name, got.Cut, got.Pending[1]})
	request := got.Pending[0].Request
	assert.Equal(t, []any{true, "[too large to show whole] Write", detail.Pending[0].Request.Options}, []any{request.Cut, request.ToolCall.Title, request.Options})
	assert.True(t, bytes.HasSuffix(request.ToolCall.RawInput, []byte(` bytes cut]","path":"a"}`)))
	own := detail.Pending[0].Request.ToolCall
	assert.Equal(t, []any{"Write", len(huge)}, []any{own.Title, bytes.Count(own.RawInput, []byte("z"))}, "the chat's own stays whole")

	detail = messages.Detail{Pending: []messages.PendingPermission{asking("fits", huge[:3<<20])}}
	assert.Len(t, replied(t, detail).Pending[0].Request.ToolCall.RawInput, len(detail.Pending[0].Request.ToolCall.RawInput))
}

func TestNoItemFailsAList(t *testing.T) {
	chats := replied(t, messages.ChatList{Sessions: []messages.Summary{{Name: "a", Model: huge}, {Name: "b"}}}).Sessions
	assert.Equal(t, []string{"a", "b"}, []string{chats[0].Name, chats[1].Name})
	assert.Len(t, replied(t, messages.WorkflowList{Workflows: []messages.Workflow{{Work: messages.Work{Task: huge}}, {}}}).Workflows, 2)

	rows := replied(t, messages.Transcript{Rows: []messages.Row{
		{Permission: &messages.PermissionRow{Request: asking("p", "z").Request, Tool: messages.ToolRow{Input: huge}}}, {Text: "after"},
	}}).Rows
	assert.Equal(t, []any{true, "[too large to show whole] Write", messages.Row{Text: "after"}}, []any{rows[0].Cut, rows[0].Permission.Tool.Title, rows[1]})
}

func TestARecordThatIsTooLargeComesCutInEachForm(t *testing.T) {
	update := record.Update{Kind: record.KindMessageChunk, Body: jsonx.Raw(`{"content":{"type":"text","text":"` + huge + `"}}`)}
	r := &messages.Record{SessionID: chatID, Seq: 7, Dir: record.DirIn, Kind: update.Kind, Msg: update.AppendMsg(nil, chatID)}
	first := func(lines []byte) *messages.Record {
		line, notice, _ := bytes.Cut(lines, []byte("\n"))
		assert.Contains(t, string(notice), `"message_too_large"`)
		frame := wire.DecodeFrame(line)
		return wire.DecodeEvent(frame.Method, frame.Params).(*messages.Record)
	}
	for _, got := range []*messages.Record{
		first(wire.AppendRecord(nil, r)), first(wire.AppendReplay(nil, r)), &replied(t, messages.Page{Events: []messages.Record{*r}}).Events[0],
	} {
		assert.True(t, strings.HasSuffix(got.ReplyText(), " bytes cut]"))
		assert.InDelta(t, len(r.Msg), len(got.Msg)+got.Cut, 200)
	}
}

func TestARequestOfTooManyValuesIsRefused(t *testing.T) {
	prompt := func(blocks string) []byte {
		return []byte(`{"id":1,"method":"session/prompt","params":{"sessionId":"a","prompt":[` + blocks + `]}}`)
	}
	assert.Equal(t, "message.too_wide", wire.Decode(prompt(strings.Repeat("{},", 100_000)+"{}")).Err.Reason())
	assert.Nil(t, wire.Decode(prompt(`{"type":"text","text":"`+strings.Repeat("a,", 100_000)+`"}`)).Err)
}

func TestARecordThatFitsCostsNoAllocation(t *testing.T) {
	r := &messages.Record{SessionID: chatID, Msg: (&record.Update{Kind: record.KindMessageChunk, Text: "a"}).AppendMsg(nil, chatID)}
	buffer := make([]byte, 0, 1<<10)
	assert.Zero(t, testing.AllocsPerRun(10, func() { wire.AppendRecord(wire.AppendUpdate(buffer, r, false), r) }))
}
