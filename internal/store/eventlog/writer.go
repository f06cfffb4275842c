package eventlog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// File is what a [Writer] needs of a file.
type File interface {
	io.WriterAt
	Sync() error
	Truncate(size int64) error
	Close() error
}

// Disk stands between a [Writer] and its file, so that tests can make it fail. nil is the file itself.
type Disk func(*os.File) File

// Create makes a log with no records, where no file is. It is durable after its writer's first Sync.
func Create(path string) (Position, error) {
	size, err := create(path, nil)
	return Position{Offset: size}, err
}

// CreateCopy is [Create] with the records of the log at from, up to and including upToSeq.
func CreateCopy(path, from string, upToSeq int64) (end Position, err error) {
	err = read(from, func(r *reader) error {
		last := r.seek(upToSeq)
		for l := range r.ordered(last, r.eof) {
			if l.seq > upToSeq {
				break
			}
			if l.seq != 0 {
				last = l.after()
			}
		}
		if r.err != nil {
			return r.err
		}
		size, err := create(path, io.NewSectionReader(r.file, r.start.Offset, last.Offset-r.start.Offset))
		end = Position{last.Seq, size}
		return err
	})
	return end, err
}

func create(path string, records io.Reader) (size int64, err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	n, err := file.Write(headerLine())
	if err == nil && records != nil {
		size, err = io.Copy(file, records)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
		return 0, err
	}
	return size + int64(n), nil
}

// Writer appends to a log. Only Sync may be called from a second goroutine.
type Writer struct {
	file File
	// path and identity tell whether the file still has its name.
	path     string
	identity fs.FileInfo
	end      Position
	// uncut is set while bytes past end could not be cut off.
	uncut   bool
	encoder Encoder
}

// Open opens a log at an end that [Create], [CreateCopy] or [Replay] gave, and cuts what lies past it.
// A log of version 1 becomes one of this version.
func Open(path string, end Position, disk Disk) (*Writer, error) {
	var size int64
	var header []byte
	err := read(path, func(r *reader) error {
		size, header = r.eof.Offset, r.header
		if end.Offset > size || end.Offset < r.start.Offset {
			return fmt.Errorf("%s: byte %d of %d: %w", path, end.Offset, size, ErrStale)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file, path: path, end: end}
	w.identity, err = file.Stat()
	if disk != nil {
		w.file = disk(file)
	}
	if err == nil && size > end.Offset {
		err = w.Rewind(end)
	}
	if err == nil && end.Offset == 0 { // a crash tore the header itself
		err = w.Append(headerLine(), end.Seq)
	}
	if err == nil && bytes.Equal(header, headerOf(1)) {
		_, err = w.file.WriteAt(headerLine(), 0) // one byte changes, so no crash can leave it half done
	}
	if err != nil {
		_ = w.Close()
		return nil, err
	}
	return w, nil
}

// Encode appends the lines of the records that come next, for [Writer.Append].
func (w *Writer) Encode(dst []byte, records []messages.Record) []byte {
	return w.encoder.Append(dst, records...)
}

// Append writes lines made by [Writer.Encode] or [AppendRecord], the last of which has lastSeq.
// After an error the log ends where it did before, and Append may be tried again.
func (w *Writer) Append(lines []byte, lastSeq int64) error {
	if w.uncut {
		if err := w.Rewind(w.end); err != nil {
			return err
		}
	}
	if _, err := w.file.WriteAt(lines, w.end.Offset); err != nil {
		_ = w.Rewind(w.end) // remembered in uncut if it fails
		return err
	}
	w.end = Position{lastSeq, w.end.Offset + int64(len(lines))}
	return nil
}

// End is the position after the last record.
func (w *Writer) End() Position { return w.end }

// Rewind takes back the records after an earlier [Writer.End].
// If the file cannot be cut now, the next Append or Close tries again.
func (w *Writer) Rewind(to Position) error {
	if to.Offset > w.end.Offset {
		return fmt.Errorf("rewind to byte %d of %d: %w", to.Offset, w.end.Offset, ErrStale)
	}
	err := w.file.Truncate(to.Offset)
	w.end, w.uncut, w.encoder = to, err != nil, Encoder{}
	return err
}

// Sync makes durable what was appended before the call. If Close came first, it fails with [os.ErrClosed].
// It also fails if the log has been deleted or replaced, since nobody would find what it holds.
func (w *Writer) Sync() error {
	if err := w.file.Sync(); err != nil {
		return err
	}
	named, err := os.Stat(w.path)
	if err == nil && !os.SameFile(named, w.identity) {
		err = fmt.Errorf("%s was replaced by another file", w.path)
	}
	return err
}

// Close closes the file without syncing it.
func (w *Writer) Close() error {
	var err error
	if w.uncut {
		err = w.Rewind(w.end)
	}
	return errors.Join(err, w.file.Close())
}
