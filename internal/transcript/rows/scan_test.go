package rows

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
)

func TestDeltasGiveTheRowsOfTheirRecords(t *testing.T) {
	frames := [][2]string{
		{`{"content":{"type":"text","text":`, `}}`},
		{`{"content":{"_meta":{"text":`, `},"type":"text","text":"same"}}`},
		{`{"content":{"type":"resource","resource":{"text":`, `}}}`},
		{`{"content":{"text":`, `,"type":"image","mimeType":"image/png","data":"AA=="}}`},
	}
	rapid.Check(t, func(t *rapid.T) {
		var s script
		for range rapid.IntRange(1, 6).Draw(t, "runs") {
			frame, subagent := rapid.SampledFrom(frames).Draw(t, "frame"), rapid.SampledFrom([]string{"", "a"}).Draw(t, "subagent")
			kind := rapid.SampledFrom([]string{record.KindMessageChunk, record.KindThoughtChunk}).Draw(t, "kind")
			for _, text := range rapid.SliceOfN(rapid.SampledFrom([]string{`""`, `"same"`, `"*a\n"`, `"\u00e9"`}), 1, 5).Draw(t, "texts") {
				s.update(record.Update{Kind: kind, Subagent: subagent, Body: []byte(frame[0] + text + frame[1])})
			}
			if rapid.Bool().Draw(t, "call") {
				s.call("", "t")
			}
		}
		whole, scanned := NewSweep(transcript.Context{}), NewSweep(transcript.Context{})
		for i := range s.records {
			whole.Add(&s.records[i])
		}
		require.NoError(t, s.scan(int64(len(s.records)), &scan{Sweep: scanned}))
		want, _ := whole.Save()
		got, _ := scanned.Save()
		require.Equal(t, string(want), string(got))
	})
}
