package eventlog

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/seeded"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestMain(m *testing.M) {
	seeded.Fix(seeded.UsualChecks)
	os.Exit(m.Run())
}

func sample(seq int64, size int) messages.Record {
	return messages.Record{Seq: seq, At: 1000 + seq, Dir: "mux", Kind: "status", Msg: []byte(`"` + strings.Repeat("x", size) + `"`)}
}

func encode(rec messages.Record) string {
	return string(AppendRecord(nil, rec.Seq, rec.At, rec.Dir, rec.Kind, rec.Msg))
}

// samples returns the lines of the records from first to last.
func samples(first, last int64) string {
	var lines strings.Builder
	for seq := first; seq <= last; seq++ {
		lines.WriteString(encode(sample(seq, 100)))
	}
	return lines.String()
}

func writeFile(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "log")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func writeLog(t testing.TB, lines string) string {
	t.Helper()
	return writeFile(t, string(headerLine())+lines)
}

func replay(t require.TestingT, path string, from Position) (records []messages.Record, end Position, damaged int) {
	end, damaged, err := Replay(path, from, func(rec messages.Record) { records = append(records, rec) })
	require.NoError(t, err)
	return records, end, damaged
}

func seqs(records []messages.Record) (all []int64) {
	for _, rec := range records {
		all = append(all, rec.Seq)
	}
	return all
}

func appendNext(t *testing.T, path string, end Position) {
	t.Helper()
	w, err := Open(path, end, nil)
	require.NoError(t, err)
	require.NoError(t, w.Append([]byte(samples(end.Seq+1, end.Seq+1)), end.Seq+1))
	require.NoError(t, w.Close())
}
