package lines

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

func inPieces(r io.Reader, size int) io.Reader {
	return readFunc(func(p []byte) (int, error) { return r.Read(p[:min(len(p), size)]) })
}

func drain(t *testing.T, r *Reader) (batches []Batch) {
	t.Helper()
	for {
		batch, err := r.Next()
		if errors.Is(err, io.EOF) {
			return batches
		}
		require.NoError(t, err)
		batches = append(batches, batch)
	}
}

func TestBatchesKeepOrderAroundASkippedLine(t *testing.T) {
	got := drain(t, NewReader(strings.NewReader("a\n\n1234\n12345\nb\nc"), 4))
	assert.Equal(t, []Batch{{Data: []byte("a\n\n1234\n")}, {Skipped: 5}, {Data: []byte("b\n")}, {Data: []byte("c\n")}}, got)
}

func TestNothingIsLostOverADeadline(t *testing.T) {
	steps := []string{"a\nha", "lf\n"}
	r := NewReader(readFunc(func(p []byte) (int, error) {
		n := copy(p, steps[0])
		steps = steps[1:]
		return n, os.ErrDeadlineExceeded
	}), 100)
	for _, want := range []string{"a\n", "half\n"} {
		batch, err := r.Next()
		require.NoError(t, err)
		assert.Equal(t, want, string(batch.Data))
		_, err = r.Next()
		require.ErrorIs(t, err, os.ErrDeadlineExceeded)
	}
}

func TestMemoryIsBoundedUnderLoadAndSmallAfterIt(t *testing.T) {
	const limit = 1 << 20
	src := strings.NewReader(strings.Repeat("x", limit) + "\n" + strings.Repeat("y", 8*limit) + "\n")
	var r *Reader
	var largestRead, lastRead int
	r = NewReader(readFunc(func(p []byte) (int, error) {
		assert.LessOrEqual(t, len(r.cutter.partial), limit/idleSize)
		assert.True(t, r.cutter.begun <= limit || r.cutter.partial == nil)
		largestRead, lastRead = max(largestRead, len(p)), len(p)
		return src.Read(p)
	}), limit)
	got := drain(t, r)
	require.Len(t, got, 2)
	assert.Len(t, got[0].Data, limit+1)
	assert.EqualValues(t, 8*limit, got[1].Skipped)
	assert.Equal(t, busySize, largestRead)
	assert.Equal(t, idleSize, lastRead)
	assert.Zero(t, cap(r.cutter.partial))
}

func FuzzReader(f *testing.F) {
	f.Add([]byte("one\ntwo\n\nthree"), uint16(3), uint16(2))
	f.Add([]byte("too long at the end"), uint16(4), uint16(0))
	f.Add([]byte("\n\na\n"), uint16(0), uint16(9))
	f.Add([]byte(strings.Repeat(strings.Repeat("x", 5000)+"\nshort\n", 3)), uint16(5000), uint16(60000))
	f.Fuzz(func(t *testing.T, data []byte, limit, piece uint16) {
		var want, got []Batch
		for line := range bytes.Lines(data) {
			if text := strings.TrimSuffix(string(line), "\n"); len(text) > int(limit) {
				want = append(want, Batch{Skipped: int64(len(text))})
			} else {
				want = append(want, Batch{Data: []byte(text + "\n")})
			}
		}
		src := inPieces(iotest.DataErrReader(bytes.NewReader(data)), int(piece)+1)
		for _, batch := range drain(t, NewReader(src, int(limit))) {
			require.NotEqual(t, len(batch.Data) > 0, batch.Skipped > 0)
			if batch.Skipped > 0 {
				got = append(got, batch)
			}
			for line := range bytes.Lines(batch.Data) {
				got = append(got, Batch{Data: line})
			}
		}
		require.Equal(t, want, got)
	})
}

func BenchmarkReader(b *testing.B) {
	for name, size := range map[string]int{"short lines": 200, "one line": 32 << 20} {
		data := strings.Repeat(strings.Repeat("x", size-1)+"\n", 32<<20/size)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				r := NewReader(strings.NewReader(data), 64<<20)
				for _, err := r.Next(); err == nil; {
					_, err = r.Next()
				}
			}
		})
	}
}
