package eventlog

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"math"
	"os"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const bufferSize = 16 << 10

// reader reads a log as long as it was when opened. Only one iteration runs at a time.
// A failed read ends the iteration and stays in err.
type reader struct {
	file   *os.File
	buf    *bufio.Reader
	header []byte   // nil if it is damaged
	start  Position // after the header
	eof    Position
	err    error

	restorer restorer
	// valid is the frame of the last chunk whose JSON was checked. The next in that frame needs only its text checked.
	valid record.Frame
}

// line is a whole line of the file.
type line struct {
	head
	start, end int64
	// text lasts until the next line is read. It is nil for a line longer than the buffer: see [reader.text].
	text []byte
}

func (l line) after() Position { return Position{l.seq, l.end} }

// length is that of its text.
func (l line) length() int64 {
	if l.text != nil {
		return int64(len(l.text))
	}
	return l.end - l.start
}

// part is a stretch of its text, for [reader.text].
func (l line) part(offset, length int) line {
	if l.text != nil {
		return line{text: l.text[offset : offset+length]}
	}
	return line{start: l.start + int64(offset), end: l.start + int64(offset+length)}
}

// read runs use on the log at path.
func read(path string, use func(*reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	r := &reader{file: file, buf: bufio.NewReaderSize(nil, bufferSize), eof: Position{math.MaxInt64, info.Size()}}
	// A damaged header is one more damaged line.
	for first := range r.lines(0, min(bufferSize, r.eof.Offset)) {
		var h header
		if jsonx.Unmarshal(first.text, &h) == nil && h.Format == formatName {
			if err := CheckVersion(path, h.Version); err != nil {
				return err
			}
			r.header, r.start.Offset = bytes.Clone(first.text), first.end
		}
		break
	}
	if r.err != nil {
		return r.err
	}
	if err := use(r); r.err == nil {
		return err
	}
	return r.err
}

// fail keeps an error. An early end is none: the writer cuts off what it failed to write.
func (r *reader) fail(err error) {
	if r.err == nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
}

// lines yields what ends in \n between two offsets, in constant memory.
func (r *reader) lines(from, to int64) iter.Seq[line] {
	return func(yield func(line) bool) {
		r.buf.Reset(io.NewSectionReader(r.file, from, to-from))
		for offset := from; r.err == nil; {
			text, err := r.buf.ReadSlice('\n')
			l := line{head: parseHead(text), start: offset, end: offset + int64(len(text)), text: text}
			for errors.Is(err, bufio.ErrBufferFull) {
				text, err = r.buf.ReadSlice('\n')
				l.text, l.end = nil, l.end+int64(len(text))
			}
			if err != nil {
				r.fail(err)
				return
			}
			if !yield(l) {
				return
			}
			offset = l.end
		}
	}
}

// ordered yields the lines between two positions with seq rising, and the others with a zero head.
// A seq that jumps ahead is either the far side of a gap or a garbled number. The next line tells which.
func (r *reader) ordered(from, to Position) iter.Seq[line] {
	return func(yield func(line) bool) {
		last := from.Seq
		settle := func(l line, good bool) bool {
			if good {
				last = l.seq
			} else {
				l.head = head{}
			}
			return yield(l)
		}
		var jumped line
		for l := range r.lines(from.Offset, to.Offset) {
			if jumped.seq != 0 && l.seq > last {
				if !settle(jumped, jumped.seq < l.seq) {
					return
				}
				jumped = line{}
			}
			if l.seq > last+1 {
				jumped = l
				jumped.text = nil
			} else if !settle(l, l.seq == last+1) {
				return
			}
		}
		if jumped.seq != 0 {
			settle(jumped, jumped.seq <= to.Seq)
		}
	}
}

// text returns a line's bytes, from the file if they are not at hand.
func (r *reader) text(l line) []byte {
	if l.text != nil {
		return l.text
	}
	text := make([]byte, l.end-l.start)
	n, err := r.file.ReadAt(text, l.start)
	r.fail(err)
	return text[:n]
}

// record returns a line's record, with a Msg of its own, unless the line is damaged.
func (r *reader) record(l line) (messages.Record, bool) {
	if l = r.whole(l); l.seq == 0 || l.model != 0 {
		return messages.Record{}, false
	}
	text, closed := bytes.CutSuffix(trimEnd(r.text(l)), []byte{'}'})
	if !closed || len(text) <= l.size {
		return messages.Record{}, false
	}
	rec, msg := messages.Record{Seq: l.seq, At: l.at, Dir: l.dir, Kind: l.kind}, text[l.size:]
	if _, fits := r.valid.Text(msg); fits {
		rec.Msg = bytes.Clone(msg)
		return rec, true
	}
	decode := jsonx.Unmarshal
	if l.text == nil { // it was read for this record alone
		decode = jsonx.Borrow
	}
	if decode(msg, &rec.Msg) != nil {
		return messages.Record{}, false
	}
	if record.IsChunk(l.dir, l.kind) {
		r.valid = record.FrameOf(rec.Msg)
	}
	return rec, true
}
