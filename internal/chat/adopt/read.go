package adopt

import (
	"bufio"
	"errors"
	"hash/crc32"
	"io"
	"maps"
	"os"

	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// Sizes in bytes.
const (
	// batchSize is how much of a transcript is read at a time, give or take a line.
	batchSize = 1 << 20
	// maxLine is the longest row that is read.
	maxLine = 64 << 20
	// checked is how much a cursor's checksum covers.
	checked = 1 << 10
)

// read returns the next batch after a cursor. A file that is gone has nothing new.
func read(path string, from record.Cursor) chat.Batch {
	t := teller{Cursor: from}
	t.Calls = maps.Clone(from.Calls)
	file, err := openRegular(path)
	if err == nil {
		defer file.Close()
		err = t.readBatch(file)
	}
	batch := chat.Batch{Entries: t.entries, Cursor: t.Cursor, CaughtUp: err != nil}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, os.ErrNotExist) {
		batch.Trouble = unreadable(err).Message
	}
	return batch
}

func (t *teller) readBatch(file *os.File) error {
	if checksum(file, t.Offset) != t.Check {
		t.Offset, t.Seeking = 0, true
	}
	size := 0
	n, err := eachLine(io.NewSectionReader(file, t.Offset, 1<<62), func(line []byte) bool {
		t.read(line)
		size += len(line)
		return size < batchSize
	})
	t.Offset += n
	t.Check = checksum(file, t.Offset)
	return err
}

// checksum is 0 at the start of a file, and past its end.
func checksum(file *os.File, offset int64) uint32 {
	before := make([]byte, min(max(offset, 0), checked))
	if _, err := file.ReadAt(before, offset-int64(len(before))); err != nil {
		return 0
	}
	return crc32.ChecksumIEEE(before)
}

// eachLine passes on whole lines for as long as take wants more, and returns the bytes that they span.
func eachLine(from io.Reader, take func(line []byte) bool) (whole int64, err error) {
	reader := bufio.NewReaderSize(from, 64<<10)
	var line []byte
	for length := int64(0); ; {
		piece, err := reader.ReadSlice('\n')
		if length += int64(len(piece)); length <= maxLine {
			line = append(line, piece...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil {
			return whole, err
		}
		whole += length
		if length <= maxLine && !take(line) {
			return whole, nil
		}
		line, length = line[:0], 0
	}
}
