// Package lines cuts a stream into batches of whole lines, with a bound on the length of a line.
package lines

import (
	"bytes"
	"errors"
	"io"
)

const (
	idleSize = 4 << 10  // what a waiting reader holds
	busySize = 64 << 10 // a full pipe
)

// Batch holds either Data or Skipped.
type Batch struct {
	// Data is one or more whole lines, each ending in \n.
	Data []byte
	// Skipped is the size, without its \n, of one line that was over the limit.
	Skipped int64
}

// Empty reports whether it holds neither.
func (b Batch) Empty() bool { return len(b.Data) == 0 && b.Skipped == 0 }

// Reader reads batches. It is for one goroutine.
type Reader struct {
	src    io.Reader
	cutter Cutter

	buf    []byte
	filled bool   // the last read filled buf, so more is likely to be waiting
	unread []byte // what is left of the last read
	err    error  // follows unread
}

// NewReader returns a Reader that drops lines of more than limit bytes, not counting the \n.
func NewReader(r io.Reader, limit int) *Reader {
	return &Reader{src: r, cutter: Cutter{Limit: limit}}
}

// Next returns a batch, which belongs to the caller, or an error, never both. It never waits while it has a whole line.
// At [io.EOF] an unterminated last line is given first, with a \n added.
// After any other error, such as a deadline, Next may be called again and loses nothing.
func (r *Reader) Next() (Batch, error) {
	for {
		switch {
		case len(r.unread) > 0:
			if batch := r.cut(); !batch.Empty() {
				return batch, nil
			}
		case r.err == nil:
			r.read()
		case !errors.Is(r.err, io.EOF):
			err := r.err
			r.err = nil
			return Batch{}, err
		default:
			if r.unread = r.cutter.Ending(); r.unread == nil {
				return Batch{}, io.EOF
			}
		}
	}
}

func (r *Reader) read() {
	size := idleSize
	if r.filled {
		size = busySize
	}
	if len(r.buf) != size {
		r.buf = make([]byte, size)
	}
	r.unread = nil // or it would pin the old buffer during the wait
	n, err := r.src.Read(r.buf)
	r.unread, r.filled, r.err = r.buf[:n], n == size, err
}

func (r *Reader) cut() (batch Batch) {
	shared := r.cutter.begun == 0
	batch, r.unread = r.cutter.Cut(r.unread)
	if shared {
		batch.Data = bytes.Clone(batch.Data)
	}
	return batch
}
