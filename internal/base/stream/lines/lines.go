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
	// Data is one or more whole lines, each ending in \n. It belongs to the caller.
	Data []byte
	// Skipped is the size, without its \n, of one line that was over the limit.
	Skipped int64
}

// Reader reads batches. It is for one goroutine.
type Reader struct {
	src   io.Reader
	limit int

	buf    []byte
	filled bool   // the last read filled buf, so more is likely to be waiting
	unread []byte // what is left of the last read
	err    error  // follows unread

	// partial is the start of a line that spans reads, in pieces, so that a huge one is copied only once more.
	// begun is its size, which alone is kept of a line over the limit.
	partial [][]byte
	begun   int64
}

// NewReader returns a Reader that drops lines of more than limit bytes, not counting the \n.
func NewReader(r io.Reader, limit int) *Reader {
	return &Reader{src: r, limit: limit}
}

// Next returns a batch or an error, never both. It never waits while it has a whole line.
// At [io.EOF] an unterminated last line is given first, with a \n added.
// After any other error, such as a deadline, Next may be called again and loses nothing.
func (r *Reader) Next() (Batch, error) {
	for {
		switch {
		case len(r.unread) > 0:
			if batch, ok := r.cut(); ok {
				return batch, nil
			}
		case r.err == nil:
			r.read()
		case !errors.Is(r.err, io.EOF):
			err := r.err
			r.err = nil
			return Batch{}, err
		case r.begun > 0:
			r.unread = []byte{'\n'}
		default:
			return Batch{}, io.EOF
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

// cut takes the next batch out of unread, or else keeps all of unread as the start of a line.
func (r *Reader) cut() (Batch, bool) {
	first := bytes.IndexByte(r.unread, '\n')
	if first < 0 {
		r.keep(r.unread)
		r.unread = nil
		return Batch{}, false
	}
	if size := r.begun + int64(first); size > int64(r.limit) {
		r.unread, r.partial, r.begun = r.unread[first+1:], nil, 0
		return Batch{Skipped: size}, true
	}
	end := first + 1 + r.fitting(r.unread[first+1:])
	data := make([]byte, 0, int(r.begun)+end)
	for _, piece := range r.partial {
		data = append(data, piece...)
	}
	batch := Batch{Data: append(data, r.unread[:end]...)}
	r.unread, r.partial, r.begun = r.unread[end:], nil, 0
	return batch, true
}

// fitting is the length of the whole lines that data starts with, up to the first one over the limit.
func (r *Reader) fitting(data []byte) int {
	end := 0
	for {
		window := data[end:]
		if len(window) > r.limit {
			window = window[:r.limit+1]
		}
		last := bytes.LastIndexByte(window, '\n')
		if last < 0 {
			return end
		}
		end += last + 1
	}
}

func (r *Reader) keep(piece []byte) {
	r.begun += int64(len(piece))
	switch last := len(r.partial) - 1; {
	case r.begun > int64(r.limit):
		r.partial = nil
	case last >= 0 && len(r.partial[last]) < idleSize: // a trickle must not cost a piece for each byte
		r.partial[last] = append(r.partial[last], piece...)
	default:
		r.partial = append(r.partial, bytes.Clone(piece))
	}
}
