package chat_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestAHugeChunkIsLoggedInPieces(t *testing.T) {
	text := strings.Repeat("€", 2<<20)
	var joined strings.Builder
	for _, r := range inTurn(t).chat.Hear([]agent.Event{agent.Update{Kind: record.KindMessageChunk, Text: text}}).Records {
		assert.Less(t, len(r.Msg), 100<<10)
		joined.WriteString(r.ReplyText())
	}
	assert.True(t, joined.String() == text) //nolint:testifylint // a failure would print megabytes
}

func TestWhatAnAgentSaysOfItselfIsBounded(t *testing.T) {
	w, huge := inTurn(t), strings.Repeat("z", 2<<20)
	step := w.chat.Hear([]agent.Event{agent.ModeChanged{ModeID: huge}, agent.Servers{{Name: huge}}, agent.Update{Kind: huge, Body: jsonx.Raw("{}")}})
	for _, r := range step.Records {
		assert.Less(t, len(r.Kind)+len(r.Msg), 1<<20+1<<10)
	}
	assert.Len(t, step.Records, 3)

	w.chat.Replay(messages.Record{Seq: w.chat.Row.LastSeq + 1, Dir: record.DirMux, Kind: record.KindMode, Msg: jsonx.Must(record.Mode{ModeID: huge})})
	row := w.chat.Summary()
	assert.Less(t, len(jsonx.Must(row)), 66<<10)
	assert.Equal(t, w.chat.Row.SessionID, row.SessionID)
}
