package eventlog

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestALineIsPlainJSON(t *testing.T) {
	assert.JSONEq(t, `{"seq":7,"at":8,"dir":"in","kind":"a\"b","msg":{"k":1}}`, string(AppendRecord(nil, 7, 8, "in", `a"b`, []byte(`{"k":1}`))))
	lines := AppendRecord(nil, 1, 1, "in", "pretty", []byte("{\n\"k\":1\n}"))
	records, _, _ := replay(t, writeLog(t, string(AppendRecord(lines, 2, 1, "in", "empty", nil))), Position{})
	require.Len(t, records, 2)
	assert.JSONEq(t, `{"k":1}`, string(records[0].Msg))
	assert.Equal(t, "null", string(records[1].Msg))
}

func TestALogTornAtAnyByteGoesOn(t *testing.T) {
	whole := string(headerLine()) + samples(1, 2)
	path := writeFile(t, "")
	for size := range len(whole) + 1 {
		require.NoError(t, os.WriteFile(path, []byte(whole[:size]), 0o600))
		kept := int64(max(0, strings.Count(whole[:size], "\n")-1))
		records, end, damaged := replay(t, path, Position{})
		require.Len(t, records, int(kept))
		require.Zero(t, damaged)
		appendNext(t, path, end)
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, string(headerLine())+samples(1, kept+1), string(content))
	}
}

func TestDamageCostsOnlyItsLine(t *testing.T) {
	top := string(headerLine())
	badMsg := func(seq int64) string { return strings.Replace(samples(seq, seq), `x"}`, "x}", 1) }
	for name, c := range map[string]struct {
		content string
		want    []int64
		damaged int
		lastSeq int64
	}{
		"header":           {"junk\n" + samples(1, 2), []int64{1, 2}, 1, 2},
		"no header":        {samples(1, 2), []int64{1, 2}, 0, 2},
		"msg":              {top + samples(1, 1) + badMsg(2) + samples(3, 3), []int64{1, 3}, 1, 3},
		"seq too high":     {top + samples(1, 1) + samples(92, 92) + samples(3, 4), []int64{1, 3, 4}, 1, 4},
		"repeated lines":   {top + samples(1, 3) + samples(2, 4), []int64{1, 2, 3, 4}, 2, 4},
		"last line":        {top + samples(1, 1) + "junk\n", []int64{1}, 1, 2},
		"last msg":         {top + samples(1, 1) + badMsg(2), []int64{1}, 1, 2},
		"last after a gap": {top + samples(1, 1) + badMsg(7), []int64{1}, 1, 7},
		"last two merged":  {top + samples(1, 1) + strings.Replace(samples(2, 3), "\n", "?", 1), []int64{1}, 1, 3},
		"last, then torn":  {top + samples(1, 1) + "junk\njunk\n{", []int64{1}, 2, 3},
		"CRLF":             {strings.ReplaceAll(top+samples(1, 2), "\n", "\r\n"), []int64{1, 2}, 0, 2},
	} {
		t.Run(name, func(t *testing.T) {
			path := writeFile(t, c.content)
			records, end, damaged := replay(t, path, Position{})
			assert.Equal(t, c.want, seqs(records))
			assert.Equal(t, c.damaged, damaged)
			assert.Equal(t, c.lastSeq, end.Seq)

			appendNext(t, path, end)
			records, _, err := ReadPage(path, record.Query{Newest: true})
			require.NoError(t, err)
			assert.Equal(t, append(c.want, c.lastSeq+1), seqs(records))
		})
	}
}

func TestReplayFromAPosition(t *testing.T) {
	lines := samples(1, 1) + encode(sample(2, 3*bufferSize))
	_, at, _ := replay(t, writeLog(t, lines), Position{})
	path := writeLog(t, lines+samples(3, 4))
	records, end, _ := replay(t, path, at)
	assert.Equal(t, []int64{3, 4}, seqs(records))
	records, again, _ := replay(t, path, end)
	assert.Empty(t, records)
	assert.Equal(t, end, again)

	for _, stale := range []Position{
		{3, at.Offset}, {2, at.Offset - 1}, {2, at.Offset + 1}, {4, end.Offset + 1}, {1, 0}, {1, -5}, {0, at.Offset},
	} {
		_, _, err := Replay(path, stale, func(messages.Record) { t.Error("no record is expected") })
		assert.ErrorIs(t, err, ErrStale, "%v", stale)
	}
}

func TestANewerLogIsRefusedAndLeftAlone(t *testing.T) {
	content := `{"format":"acpmux-actors-log","version":3}` + "\nsomething else"
	path := writeFile(t, content)
	_, _, replayErr := Replay(path, Position{}, nil)
	_, _, pageErr := ReadPage(path, record.Query{})
	_, openErr := Open(path, Position{}, nil)
	_, copyErr := CreateCopy(path+"2", path, 1)
	for _, err := range []error{replayErr, pageErr, openErr, copyErr, Find(path, nil, nil)} {
		assert.ErrorIs(t, err, ErrNewer)
		assert.ErrorContains(t, err, path+" was written by a newer acpmux-actors (format 3")
	}
	after, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, content, string(after))
}

func TestFind(t *testing.T) {
	with := func(seq int64, size int) string {
		return strings.Replace(encode(sample(seq, size)), `x"}`, `needle"}`, 1)
	}
	path := writeLog(t, with(1, 5)+samples(2, 2)+"needle\n"+with(4, 5*bufferSize)+with(5, 5))
	var found []int64
	require.NoError(t, Find(path, []byte("needle"), func(rec messages.Record) bool {
		found = append(found, rec.Seq)
		return len(found) < 2
	}))
	assert.Equal(t, []int64{1, 4}, found)
}
