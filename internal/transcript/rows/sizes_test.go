package rows

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent/edit"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestPagingThroughOneLongTurnReadsEachRecordAFewTimes(t *testing.T) {
	var s script
	for range 3000 {
		s.update(record.Update{Kind: record.KindThoughtChunk, Text: "a"})
		s.say("", "b")
	}
	assert.Len(t, s.walk(t, 500, true), 6000)
	assert.Less(t, s.read, 4*6000)
}

func starts(entries []*entry) (seqs []int64) {
	for _, e := range entries {
		seqs = append(seqs, e.row.Seq)
	}
	return seqs
}

func TestALongReplyIsRowsOfBoundedSizeWhereverTheReadingBegins(t *testing.T) {
	var s script
	for i := range 200 {
		s.say("", strings.Repeat("a", 30_000+i))
		s.say("helper", "b")
	}
	log := s.log(len(s.records))
	var all []*entry
	f := newFold(0)
	f.began = func(e *entry) { all = append(all, e) }
	require.NoError(t, log.ahead(f, 0, func(int) bool { return true }))
	require.Greater(t, len(all), 6)
	for _, e := range all {
		assert.Less(t, e.text.Len(), 3*longSpeech)
	}
	s.read = 0
	last := &gathering{log: log, limit: 2}
	require.NoError(t, last.before(0, log.LastSeq+1))
	assert.Equal(t, starts(all[len(all)-2:]), starts(last.entries))
	assert.Less(t, s.read, len(s.records))
}

func TestChangesComeAPageAtATime(t *testing.T) {
	var s script
	live := Follow(Empty(0), s.log(0).Context)
	for i := range 3 {
		s.mux(record.KindUserMessage, record.Message{Text: strings.Repeat("a", pageBytes/2)})
		live.Add(&s.records[i])
	}
	require.True(t, live.Full())
	assert.Len(t, live.Take().Rows, 2)
	assert.Len(t, live.Take().Rows, 1)
	assert.False(t, live.Pending() || live.Full())
}

func TestARowIsReadInPieces(t *testing.T) {
	var s script
	s.call("", "title")
	s.result("title", "its result")
	text, size, err := s.log(2).Text(1, 3, 6)
	assert.Equal(t, []any{"le\nits", len("title\nits result"), nil}, []any{text, size, err})
	_, size, err = s.log(2).Text(2, 0, 6)
	assert.Equal(t, []any{0, nil}, []any{size, err})
}

func TestWhatIsCostlyToDrawIsBounded(t *testing.T) {
	var s script
	s.update(record.Update{Kind: record.KindPlan, Body: jsonx.Raw(`{"entries":[` + strings.Repeat("{},", 20_000) + `{}]}`)})
	plan := s.page(t, messages.ReadTranscript{}).Rows[0].Plan
	assert.Equal(t, []any{10_001, "… [more items cut]"}, []any{len(plan), plan[len(plan)-1].Content})
	assert.Len(t, new(call).fileDiffs([]edit.Diff{edit.Piece("f", "a", strings.Repeat("\n", edit.MaxCompared))})[0].Lines, 3)
}
