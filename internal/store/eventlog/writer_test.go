package eventlog

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// failingFile writes all but the last byte while it is full.
type failingFile struct {
	*os.File
	full, stuck bool
}

func (f *failingFile) WriteAt(p []byte, offset int64) (int, error) {
	if !f.full {
		return f.File.WriteAt(p, offset)
	}
	n, _ := f.File.WriteAt(p[:len(p)-1], offset)
	return n, syscall.ENOSPC
}

func (f *failingFile) Truncate(size int64) error {
	if f.stuck {
		return syscall.EIO
	}
	return f.File.Truncate(size)
}

func openNew(t *testing.T) (path string, w *Writer, file *failingFile) {
	t.Helper()
	path, file = filepath.Join(t.TempDir(), "log"), &failingFile{}
	end, err := Create(path)
	require.NoError(t, err)
	w, err = Open(path, end, func(f *os.File) File { file.File = f; return file })
	require.NoError(t, err)
	t.Cleanup(func() { _ = w.Close() })
	return path, w, file
}

func requireLog(t *testing.T, path string, lastSeq int64, end Position) {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, string(headerLine())+samples(1, lastSeq), string(content))
	require.Equal(t, Position{lastSeq, int64(len(content))}, end)
}

func TestAFailedAppendLeavesNoTrace(t *testing.T) {
	path, w, file := openNew(t)
	require.NoError(t, w.Append([]byte(samples(1, 1)), 1))
	file.full = true
	require.ErrorIs(t, w.Append([]byte(samples(2, 5)), 5), syscall.ENOSPC)
	requireLog(t, path, 1, w.End())

	file.stuck = true
	require.ErrorIs(t, w.Append([]byte(samples(2, 5)), 5), syscall.ENOSPC)
	file.full = false
	require.ErrorIs(t, w.Append([]byte(samples(2, 2)), 2), syscall.EIO, "nothing is written over what could not be cut")
	file.stuck = false
	require.NoError(t, w.Append([]byte(samples(2, 2)), 2))
	requireLog(t, path, 2, w.End())
}

func TestRewind(t *testing.T) {
	path, w, file := openNew(t)
	require.NoError(t, w.Append([]byte(samples(1, 2)), 2))
	mark := w.End()
	require.NoError(t, w.Append([]byte(samples(3, 4)), 4))
	later := w.End()
	file.stuck = true
	require.ErrorIs(t, w.Rewind(mark), syscall.EIO)
	require.ErrorIs(t, w.Rewind(later), ErrStale)
	file.stuck = false
	require.NoError(t, w.Close())
	requireLog(t, path, 2, w.End())
	_, err := Open(path, later, nil)
	require.ErrorIs(t, err, ErrStale)
}

func TestSyncRunsBesideAppendAndClose(t *testing.T) {
	path, w, _ := openNew(t)
	ended := make(chan error)
	go func() {
		var err error
		for err == nil {
			err = w.Sync()
		}
		ended <- err
	}()
	for seq := int64(1); seq <= 50; seq++ {
		require.NoError(t, w.Append([]byte(samples(seq, seq)), seq))
	}
	require.NoError(t, w.Close())
	require.ErrorIs(t, <-ended, os.ErrClosed)
	requireLog(t, path, 50, w.End())
}

func TestCreateCopy(t *testing.T) {
	parent := writeLog(t, samples(1, 1000)+"{torn")
	for _, upTo := range []int64{0, 1, 617, 1000, 2000} {
		path := filepath.Join(t.TempDir(), "copy")
		end, err := CreateCopy(path, parent, upTo)
		require.NoError(t, err)
		_, err = Create(path)
		assert.ErrorIs(t, err, fs.ErrExist)
		requireLog(t, path, min(upTo, 1000), end)
	}
	_, err := CreateCopy(parent+"2", parent+"missing", 1)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}
