package eventlog

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// naivePage is ReadPage over a slice.
func naivePage(all []messages.Record, q record.Query) (page []messages.Record, hasMore bool) {
	all = slices.Clone(all)
	if q.Newest {
		slices.Reverse(all)
	}
	used := 0
	for _, rec := range all {
		if rec.Seq <= q.After || q.Before != 0 && rec.Seq >= q.Before || !q.Kinds.Match(rec.Dir, rec.Kind) {
			continue
		}
		used += len(encode(rec)) + len(`"sessionId":"",`) + len(q.SessionID)
		if len(page) > 0 && (len(page) == q.Limit || q.MaxBytes > 0 && used > q.MaxBytes) {
			hasMore = true
			break
		}
		rec.SessionID = q.SessionID
		page = append(page, rec)
	}
	if q.Newest {
		slices.Reverse(page)
	}
	return page, hasMore
}

// damage spoils a record's line in one of several ways.
func damage(t *rapid.T, rec messages.Record) string {
	line := encode(rec)
	switch rapid.IntRange(0, 4).Draw(t, "damage") {
	case 0:
		return ""
	case 1:
		return strings.Repeat("\x00", len(line)) + "\n"
	case 2:
		return line[:rapid.IntRange(0, len(line)-2).Draw(t, "cut")] + "\n"
	case 3:
		rec.Seq += rapid.Int64Range(1, 500).Draw(t, "higher")
	default:
		rec.Seq -= rapid.Int64Range(1, rec.Seq).Draw(t, "lower")
	}
	return encode(rec)
}

func TestReadersAgreeWithANaiveOne(t *testing.T) {
	path := writeFile(t, "")
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.Int64Range(0, 300).Draw(t, "count")
		content := headerLine()
		var sound []messages.Record
		lastDamage := int64(-2)
		for seq := int64(1); seq <= count; seq++ {
			rec := sample(seq, rapid.SampledFrom([]int{0, 700, 30, 100, 200, 300, 400, 500, 900, 1500, 2500, bufferSize}).Draw(t, "size"))
			if kind := rapid.SampledFrom([]string{"", "plan", "usage_update", "odd \"kind\"\n"}).Draw(t, "kind"); kind != "" {
				rec.Dir, rec.Kind = "in", kind
			}
			// A wrong number can only be told from a gap by the sound lines around it.
			if seq > lastDamage+2 && seq < count && rapid.IntRange(0, 9).Draw(t, "fate") == 9 {
				content, lastDamage = append(content, damage(t, rec)...), seq
				continue
			}
			content, sound = append(content, encode(rec)...), append(sound, rec)
		}
		size := int64(len(content))
		torn := samples(count+1, count+1)
		content = append(content, torn[:rapid.IntRange(0, len(torn)-1).Draw(t, "torn")]...)
		require.NoError(t, os.WriteFile(path, content, 0o600))

		got, end, _ := replay(t, path, Position{})
		require.Equal(t, seqs(sound), seqs(got))
		require.Equal(t, sound, got)
		require.Equal(t, Position{count, size}, end)

		for range 10 {
			q := record.Query{
				SessionID: "S",
				After:     rapid.Int64Range(0, count+1).Draw(t, "after"),
				Before:    rapid.OneOf(rapid.Just[int64](0), rapid.Int64Range(0, count+2)).Draw(t, "before"),
				Newest:    rapid.Bool().Draw(t, "newest"),
				Limit:     rapid.IntRange(0, 200).Draw(t, "limit"),
				MaxBytes:  rapid.SampledFrom([]int{0, 1, 3000, 100_000}).Draw(t, "maxBytes"),
				Kinds:     rapid.SampledFrom([]record.Kinds{nil, {"mux"}, {"transcript"}, {"usage_update"}, {"none"}}).Draw(t, "kinds"),
			}
			want, wantMore := naivePage(sound, q)
			got, hasMore, err := ReadPage(path, q)
			require.NoError(t, err)
			require.Equal(t, seqs(want), seqs(got))
			require.Equal(t, want, got)
			require.Equal(t, wantMore, hasMore)
		}
	})
}

func TestPagingOverAHugeLine(t *testing.T) {
	huge := sample(501, 30<<20)
	path := writeLog(t, samples(1, 500)+encode(huge)+samples(502, 1000))
	page := func(q record.Query) []messages.Record {
		q.MaxBytes = 1 << 20
		records, hasMore, err := ReadPage(path, q)
		require.NoError(t, err)
		assert.True(t, hasMore)
		return records
	}
	assert.Equal(t, []int64{499, 500}, seqs(page(record.Query{After: 498})))
	assert.Equal(t, []int64{502, 503}, seqs(page(record.Query{Before: 504, Newest: true})))
	assert.Equal(t, []int64{499, 500}, seqs(page(record.Query{Before: 501, Newest: true, Limit: 2})))
	alone := page(record.Query{After: 500})
	require.Equal(t, []int64{501}, seqs(alone))
	assert.Equal(t, len(huge.Msg), len(alone[0].Msg)) //nolint:testifylint // Len would print 30 MB
}

func TestPagesBesideAWriterHaveNoGap(t *testing.T) {
	const last = 3000
	path := writeLog(t, "")
	_, end, _ := replay(t, path, Position{})
	w, err := Open(path, end, nil)
	require.NoError(t, err)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for seq := int64(1); seq <= last; seq++ {
			assert.NoError(t, w.Append([]byte(samples(seq, seq)), seq))
		}
		assert.NoError(t, w.Close())
	}()
	for seen := int64(0); seen < last && !t.Failed(); {
		records, _, err := ReadPage(path, record.Query{After: seen, Limit: 50})
		require.NoError(t, err)
		for _, rec := range records {
			seen++
			require.Equal(t, sample(seen, 100), rec)
		}
	}
	<-done
}

func FuzzLog(f *testing.F) {
	f.Add(string(headerLine())+samples(1, 3), int64(1), uint8(0))
	f.Add(samples(1, 2)+"junk\n"+samples(9, 10)+samples(2, 3)+`{"seq":11,"at`, int64(9), uint8(60))
	f.Add(`{"seq":1,"at":1,"dir":"in","kind":"a\"b","msg":{}}}`+"\n", int64(0), uint8(1))
	f.Add(shortened(deltas("Codex", 1, 6)), int64(4), uint8(0))
	path := writeFile(f, "")
	f.Fuzz(func(t *testing.T, content string, bound int64, repeats uint8) {
		// Repeats make a log long enough to be bisected.
		require.NoError(t, os.WriteFile(path, []byte(strings.Repeat(content, int(repeats)+1)), 0o600))
		var all []messages.Record
		end, _, err := Replay(path, Position{}, func(rec messages.Record) { all = append(all, rec) })
		if err != nil {
			require.ErrorIs(t, err, ErrNewer)
			return
		}
		forward, _, err := ReadPage(path, record.Query{After: bound})
		require.NoError(t, err)
		backward, _, err := ReadPage(path, record.Query{Before: bound, Newest: true})
		require.NoError(t, err)
		for _, records := range [][]messages.Record{all, forward, backward} {
			for i, rec := range records {
				require.True(t, json.Valid(rec.Msg), "%q", rec.Msg)
				require.True(t, i == 0 || records[i-1].Seq < rec.Seq, "seq must rise")
			}
		}
		if end.Seq >= maxSeq {
			return
		}
		appendNext(t, path, end)
		after, _, _ := replay(t, path, Position{})
		require.Equal(t, append(all, sample(end.Seq+1, 100)), after)
	})
}

const maxSeq = 999_999_999_999_999_999

func BenchmarkPage(b *testing.B) {
	for _, count := range []int64{1000, 1_000_000} {
		path := writeLog(b, samples(1, count))
		for name, q := range map[string]record.Query{"middle": {After: count / 2, Limit: 100}, "newest": {Newest: true, Limit: 100}} {
			b.Run(fmt.Sprintf("%s of %d", name, count), func(b *testing.B) {
				for b.Loop() {
					if records, _, err := ReadPage(path, q); err != nil || len(records) != q.Limit {
						b.Fatal(len(records), err)
					}
				}
			})
		}
	}
}
