package eventlog

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	chatID = "9e815410-57a3-44fa-a37b-9ed09419b0a0"
	now    = 1790000000000
)

// shapes are updates around a quoted text, as the agents send them.
var shapes = map[string]func(kind, text string) record.Update{
	"Claude Code and Gemini CLI": func(kind, text string) record.Update {
		return record.Update{Kind: kind, Text: jsonx.Lenient[string]([]byte(text))}
	},
	"OpenCode": func(kind, text string) record.Update {
		return record.Update{Kind: kind, Body: []byte(`{"sessionUpdate":"` + kind + `","messageId":"msg_01","content":{"type":"text","text":` + text + `}}`)}
	},
	"Codex": func(kind, text string) record.Update {
		return record.Update{Kind: kind, Body: []byte(`{"sessionUpdate":"` + kind + `","messageId":"msg_02","content":{"type":"text","text":` + text +
			`},"_meta":{"codex":{"phase":"final_answer"}}}`)}
	},
	"a subagent, with spaces": func(kind, text string) record.Update {
		return record.Update{Kind: kind, Meta: []byte(`{"text":"no","acpmux":{"subagent":"a"}}`),
			Body: []byte(`{"content": {"text": ` + text + `, "type": "text"}, "sessionUpdate": "` + kind + `"}`)}
	},
}

func chunk(seq int64, u record.Update) messages.Record {
	return messages.Record{Seq: seq, At: now + seq, Dir: record.DirIn, Kind: u.Kind, Msg: u.AppendMsg(nil, chatID)}
}

// deltas returns a reply's records from first to last.
func deltas(shape string, first, last int64) (records []messages.Record) {
	for seq := first; seq <= last; seq++ {
		records = append(records, chunk(seq, shapes[shape](record.KindMessageChunk, `"abcd"`)))
	}
	return records
}

func shortened(records []messages.Record) string { return string(new(Encoder).Append(nil, records...)) }

func unshortened(records []messages.Record) string {
	var lines strings.Builder
	for _, rec := range records {
		lines.WriteString(encode(rec))
	}
	return lines.String()
}

// rebuilder makes records of deltas again.
type rebuilder struct {
	records []messages.Record
	chunk   messages.Record
}

func (v *rebuilder) Record(r *messages.Record) {
	if v.records = append(v.records, *r); record.IsChunk(r.Dir, r.Kind) {
		v.chunk = *r
	}
}

func (v *rebuilder) Delta(seq, at int64, text jsonx.Quoted) {
	r := v.chunk
	r.Seq, r.At, r.Msg = seq, at, record.FrameOf(r.Msg).AppendMsg(nil, text)
	v.records = append(v.records, r)
}

func scan(t require.TestingT, path string, lastSeq int64) []messages.Record {
	var v rebuilder
	require.NoError(t, Scan(path, lastSeq, &v))
	return v.records
}

func TestShortLinesFollowTheirModels(t *testing.T) {
	records := append(deltas("Codex", 1, 4), sample(5, 1), deltas("Codex", 6, 6)[0])
	for seq := int64(7); seq <= 10; seq++ {
		records = append(records, chunk(seq, record.Update{Kind: record.KindThoughtChunk, Text: "a\n"}))
	}
	assert.Equal(t, unshortened(records[:3])+
		`{"seq":4,"say":[1790000000004,3,"abcd"]}`+"\n"+encode(records[4])+
		`{"seq":6,"say":[1790000000006,5,"abcd"]}`+"\n"+unshortened(records[6:9])+
		`{"seq":10,"think":[1790000000010,3,"a\n"]}`+"\n", shortened(records))
}

func TestEachAgentsDeltasTakeLittleRoom(t *testing.T) {
	const count = 2000
	for shape := range shapes {
		assert.Less(t, len(shortened(deltas(shape, 1_000_001, 1_000_000+count))), 13*len("abcd")*count, shape)
	}
}

func TestShortLinesReadAsWholeOnes(t *testing.T) {
	short, whole, folder := writeFile(t, ""), writeFile(t, ""), t.TempDir()
	texts := []string{`"abcd"`, `""`, `"\n\"\\"`, `"\u00e9é"`, `"\ud83d"`, "\"\xff\"", `"]}"`, `"needle"`, `"` + strings.Repeat("long", 300) + `"`}
	names := []string{"Claude Code and Gemini CLI", "OpenCode", "Codex", "a subagent, with spaces"}
	rapid.Check(t, func(t *rapid.T) {
		var records []messages.Record
		for range rapid.IntRange(1, 8).Draw(t, "runs") {
			shape := shapes[rapid.SampledFrom(names).Draw(t, "shape")]
			kind := rapid.SampledFrom([]string{record.KindMessageChunk, record.KindThoughtChunk}).Draw(t, "kind")
			some := rapid.SliceOfN(rapid.SampledFrom(texts), 1, 4).Draw(t, "texts")
			for i := range rapid.SampledFrom([]int{1, 2, 3, 4, 5, 30, 120}).Draw(t, "length") {
				records = append(records, chunk(int64(len(records)+1), shape(kind, some[i%len(some)])))
			}
			if size := rapid.SampledFrom([]int{0, 10, bufferSize}).Draw(t, "between"); size > 0 {
				records = append(records, sample(int64(len(records)+1), size))
			}
		}
		lines, count := shortened(records), int64(len(records))
		for line := range strings.Lines(lines) {
			require.True(t, json.Valid([]byte(line)), line)
		}
		require.NoError(t, os.WriteFile(short, append(headerLine(), lines...), 0o600))
		require.NoError(t, os.WriteFile(whole, append(headerLine(), unshortened(records)...), 0o600))

		got, _, damaged := replay(t, short, Position{})
		require.Equal(t, records, got)
		require.Zero(t, damaged)

		seq := rapid.Int64Range(1, count).Draw(t, "seq")
		require.Equal(t, records[:seq], scan(t, short, seq))
		require.Equal(t, records[:seq], scan(t, whole, seq))
		fork := filepath.Join(folder, "fork")
		_ = os.Remove(fork)
		end, err := CreateCopy(fork, short, seq)
		require.NoError(t, err)
		got, _, _ = replay(t, fork, Position{})
		require.Equal(t, records[:seq], got)
		got, _, _ = replay(t, short, end)
		require.Equal(t, records[seq:], append([]messages.Record{}, got...))

		q := record.Query{
			After: rapid.Int64Range(0, count).Draw(t, "after"), Before: rapid.Int64Range(0, count+1).Draw(t, "before"),
			Newest: rapid.Bool().Draw(t, "newest"), MaxBytes: rapid.SampledFrom([]int{0, 1, 3000}).Draw(t, "maxBytes"),
			Kinds: rapid.SampledFrom([]record.Kinds{nil, {"mux"}, {record.KindThoughtChunk}}).Draw(t, "kinds"),
		}
		offset, length := rapid.IntRange(0, 400).Draw(t, "offset"), rapid.IntRange(0, 400).Draw(t, "length")
		answers := func(path string) []any {
			page, hasMore, err := ReadPage(path, q)
			require.NoError(t, err)
			piece, size, err := ReadMsg(path, seq, offset, length)
			require.NoError(t, err)
			var found []int64
			require.NoError(t, Find(path, []byte(`"text":"needle"}`), func(rec messages.Record) bool {
				found = append(found, rec.Seq)
				return true
			}))
			return []any{page, hasMore, piece, size, found}
		}
		require.Equal(t, answers(whole), answers(short))
	})
}

func TestADamagedByteChangesNoOtherRecord(t *testing.T) {
	records := deltas("Codex", 1, 8)
	lines, path := shortened(records), writeFile(t, "")
	for at := range strings.Index(lines, `{"seq":6`) {
		hit := int64(strings.Count(lines[:at], "\n") + 1)
		spared := func(all []messages.Record) []messages.Record {
			return slices.DeleteFunc(all, func(rec messages.Record) bool { return rec.Seq == hit || rec.Seq == hit+1 && lines[at] == '\n' })
		}
		require.NoError(t, os.WriteFile(path, []byte(string(headerLine())+lines[:at]+"z"+lines[at+1:]), 0o600))
		got, end, _ := replay(t, path, Position{})
		require.Equal(t, spared(slices.Clone(records)), spared(got), "byte %d", at)
		require.EqualValues(t, 8, end.Seq)
		got, _, _ = replay(t, path, Position{})
		require.Equal(t, got, scan(t, path, end.Seq), "byte %d", at)
	}
}

func TestADamagedShortLineIsPassedOver(t *testing.T) {
	records := deltas("Codex", 1, 5)
	for _, line := range []string{
		`{"seq":4,"say":[1,3,"a","b":"c"]}`, `{"seq":4,"say":[1,3,"a]}`, `{"seq":4,"say":[1,3,"a"]`, `{"seq":4,"say":[1,3,]}`,
		`{"seq":4,"say":[1,4,"a"]}`, `{"seq":4,"say":[1,0,"a"]}`, `{"seq":4,"say":[1,"a"]}`,
	} {
		path := writeLog(t, strings.Replace(shortened(records), `{"seq":4,"say":[1790000000004,3,"abcd"]}`, line, 1))
		got, _, damaged := replay(t, path, Position{})
		assert.Equal(t, []int64{1, 2, 3, 5}, seqs(got), line)
		assert.Equal(t, 1, damaged, line)
	}
}

func TestTextOutlivesAllItsModels(t *testing.T) {
	records, path := deltas("Codex", 1, 5), filepath.Join(t.TempDir(), chatID, "log")
	require.NoError(t, os.Mkdir(filepath.Dir(path), 0o700))
	lost := unshortened(records[:models])
	lines := strings.Replace(shortened(records), lost, strings.Repeat("\x00", len(lost)-1)+"\n", 1)
	require.NoError(t, os.WriteFile(path, append(headerLine(), lines...), 0o600))
	got, _, _ := replay(t, path, Position{})
	assert.Equal(t, deltas("Claude Code and Gemini CLI", 4, 5), got)
}

func write(w *Writer, records []messages.Record) error {
	return w.Append(w.Encode(nil, records), records[len(records)-1].Seq)
}

func TestWhatWasTakenBackIsNoModel(t *testing.T) {
	path, w, file := openNew(t)
	start := w.End()
	require.NoError(t, write(w, deltas("Codex", 1, 4)))
	require.NoError(t, w.Rewind(start))
	require.NoError(t, write(w, deltas("OpenCode", 1, 4)))
	file.full = true
	require.ErrorIs(t, write(w, deltas("Codex", 5, 8)), syscall.ENOSPC)
	file.full = false
	require.NoError(t, write(w, deltas("Codex", 5, 8)))
	got, _, _ := replay(t, path, Position{})
	assert.Equal(t, append(deltas("OpenCode", 1, 4), deltas("Codex", 5, 8)...), got)
}

func TestAnOldLogGoesOnInShortLinesUnderTheNewHeader(t *testing.T) {
	const first, second = `{"format":"acpmux-actors-log","version":1}` + "\n", `{"format":"acpmux-actors-log","version":2}` + "\n"
	records := deltas("Codex", 1, 15)
	for before, after := range map[string]string{first: second, second: second, "junk\n": "junk\n"} {
		path := writeFile(t, before+unshortened(records[:5]))
		_, end, _ := replay(t, path, Position{})
		w, err := Open(path, end, nil)
		require.NoError(t, err)
		require.NoError(t, write(w, records[5:]))
		require.NoError(t, w.Close())
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, after+unshortened(records[:5])+shortened(records[5:]), string(content))

		// A power cut may keep the lines and lose the header's change.
		got, _, _ := replay(t, writeFile(t, before+string(content[len(after):])), Position{})
		assert.Equal(t, records, got)
	}
}

func TestALogThatIsTornAnywhereGoesOn(t *testing.T) {
	records := deltas("Codex", 1, 12)
	lines, path := shortened(records[:6]), writeFile(t, "")
	for size := range len(lines) {
		require.NoError(t, os.WriteFile(path, append(headerLine(), lines[:size]...), 0o600))
		_, end, _ := replay(t, path, Position{})
		require.EqualValues(t, strings.Count(lines[:size], "\n"), end.Seq)
		w, err := Open(path, end, nil)
		require.NoError(t, err)
		require.NoError(t, write(w, records[end.Seq:]))
		require.NoError(t, w.Close())
		got, _, damaged := replay(t, path, Position{})
		require.Equal(t, records, got, "torn at byte %d", size)
		require.Zero(t, damaged)
	}
}
