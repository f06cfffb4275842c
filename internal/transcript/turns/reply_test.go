package turns

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestSubagentAddsNothingToTheReply(t *testing.T) {
	tag, call := jsonx.Raw(`{"acpmux":{"subagent":"chat/call"}}`), jsonx.Raw(`{"sessionUpdate":"tool_call"}`)
	var r Reply
	for _, update := range []record.Update{
		{Kind: record.KindMessageChunk, Text: "One sen"},
		{Kind: record.KindMessageChunk, Text: "an aside", Meta: tag},
		{Kind: record.KindToolCall, Body: call, Meta: tag},
		{Kind: record.KindMessageChunk, Text: "tence."},
		{Kind: record.KindToolCall, Body: call},
		{Kind: record.KindMessageChunk, Text: "Another."},
	} {
		r.Add(transcript.Read(&messages.Record{Dir: record.DirIn, Kind: update.Kind, Msg: update.AppendMsg(nil, "chat")}))
	}
	assert.Equal(t, "One sentence.\nAnother.", r.Text())
}
