package e2e

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/rig"
)

// followedRows applies every change that a client has been sent to the rows that it read.
func followedRows(c *rig.Client, read ...messages.Row) []messages.Row {
	bySeq := map[int64]messages.Row{}
	for _, news := range append([]*messages.RowsChanged{{Rows: read}}, rig.Events[*messages.RowsChanged](c)...) {
		for _, row := range news.Rows {
			bySeq[row.Seq] = row
		}
		for _, seq := range news.Removed {
			delete(bySeq, seq)
		}
	}
	return slices.SortedFunc(maps.Values(bySeq), func(a, b messages.Row) int { return int(a.Seq - b.Seq) })
}

func TestClaudeFollowedRowsMatchTheTranscript(t *testing.T) {
	r := rig.Claude(t)
	owner := r.Up()
	chat := owner.Create(messages.ChatOptions{Policy: messages.PolicyApproveAll})
	id := chat.Info().SessionID
	turn, end := newStep(t, r).begin(chat)
	regretted, kept := chat.Steer("regretted words"), chat.Steer("kept words")

	// The running call is on an older page, and still gets its result.
	viewer := r.Dial()
	newest := rig.Ask[messages.Transcript](viewer, &messages.ReadTranscript{SessionID: id, Follow: true, Limit: 1})
	require.Len(t, newest.Rows, 1)
	assert.Equal(t, "unread", newest.Rows[0].Prompt.Steer)
	older := rig.Ask[messages.Transcript](viewer, &messages.ReadTranscript{SessionID: id, BeforeSeq: &newest.Rows[0].Seq})
	assert.Equal(t, []bool{true, false, true}, []bool{newest.HasOlder, older.HasOlder, older.HasNewer})

	regretted.Edit(messages.OpWithdraw)
	_, err := end.WriteString("Printed **as is**")
	require.NoError(t, err)
	require.NoError(t, end.Close())
	turn.Result()
	kept.Result()

	want := rig.Ask[messages.Transcript](owner, &messages.ReadTranscript{SessionID: id}).Rows
	rig.Await(viewer, func(news *messages.RowsChanged) bool {
		return news.LastSeq >= chat.Log("turn_result")[0].Seq
	})
	assert.Equal(t, want, followedRows(viewer, append(older.Rows, newest.Rows...)...))
	assert.Empty(t, rig.Events[*messages.Record](viewer))

	found := rig.Ask[messages.Found](viewer, &messages.Find{SessionID: id, Text: "printed **AS"})
	require.NotEmpty(t, found.Matches)
	assert.Equal(t, messages.RowTool, found.Matches[0].Kind)
	assert.Zero(t, rig.Ask[messages.Found](viewer, &messages.Find{SessionID: id, Text: "regretted"}).Total)
}

func TestRowsComeBeforeTheAnswerThatFollowsThem(t *testing.T) {
	w := rig.Demo(t)
	id := w.Up().Create(messages.ChatOptions{}).Info().SessionID
	wire := w.Wire()
	wire.Call("_acpmux/transcript", `{"sessionId":%q,"follow":true}`, id)
	wire.Call("session/prompt", `{"sessionId":%q,"prompt":[{"type":"text","text":"hello"}]}`, id)

	var kinds, methods []string
	for _, frame := range wire.Frames() {
		if frame.Has("result.stopReason") {
			break
		}
		if frame.Is("method", "_acpmux/rows_changed") {
			for _, row := range frame.List("params.rows") {
				kinds = append(kinds, row.Str("kind"))
			}
		} else if frame.Has("method") {
			methods = append(methods, frame.Str("method"))
		}
	}
	assert.Equal(t, []string{"prompt", "reply"}, slices.Compact(kinds))
	assert.Equal(t, []string{"_acpmux/prompt_accepted"}, methods)
}
