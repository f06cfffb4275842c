package adopt

import (
	"bufio"
	"errors"
	"hash/crc32"
	"io"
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

// next returns the batch after the cursor. A file that is gone has nothing new.
func (t *teller) next() chat.Batch {
	file, err := openRegular(t.path)
	if err == nil {
		defer file.Close()
		err = t.readBatch(file)
	}
	batch := chat.Batch{Entries: t.entries, Cursor: t.Cursor, CaughtUp: err != nil}
	t.entries = nil
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, os.ErrNotExist) {
		batch.Trouble = unreadable(err).Message
	}
	return batch
}

// prime reads the rows before the cursor again, for what later ones depend on.
func (t *teller) prime(file *os.File) error {
	from := t.Cursor
	_, err := t.pass(file, 0, from.Own)
	if from.Own > 0 { // what the chat's agent left open, the chat has closed
		t.finish()
		t.entries = nil
	}
	if err == nil {
		_, err = t.pass(file, from.Own, from.Offset)
	}
	if err != nil {
		*t = *newTeller(t.path, from)
		return err
	}
	t.Cursor, t.primed = from, true
	return nil
}

// pass reads the whole rows between two offsets and tells nothing of them. It returns where they end.
func (t *teller) pass(file *os.File, from, to int64) (int64, error) {
	n, err := eachLine(io.NewSectionReader(file, from, to-from), func(line []byte) bool {
		t.read(line)
		t.entries = t.entries[:0]
		return true
	})
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return from + n, err
}

func (t *teller) readBatch(file *os.File) error {
	if checksum(file, t.Offset) != t.Check {
		*t = *newTeller(t.path, record.Cursor{Newest: t.Newest, Seeking: true, Mark: t.Mark})
	}
	if !t.primed {
		if err := t.prime(file); err != nil {
			return err
		}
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
