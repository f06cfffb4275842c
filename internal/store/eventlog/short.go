package eventlog

import (
	"bufio"
	"bytes"
	"path/filepath"
	"strconv"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// A delta is a few bytes of text in a frame of hundreds. So only the first of a run are written whole, as the
// models of the rest. Those are short lines, which say how many records back the first model is:
//
//	{"seq":57,"say":[1790000000000,12,"text"]}
const (
	// models is enough that no damaged line, nor two that have lost the \n between them, changes another record.
	models = 3
	// reach is how many bytes of the log share their models, which bounds the search for them.
	reach = 32 << 10

	sayKey, thinkKey = `,"say":[`, `,"think":[`
	shortEnd         = "]}"
)

// Encoder turns a log's records into its lines. Those of one call must be in the log before the next, or be given again.
type Encoder struct {
	kind  string
	frame record.Frame
	// model is the seq of the first model, and written counts them.
	model, written int64
	// last is the seq of the latest record, and distance the bytes from the first model to its end.
	last     int64
	distance int
}

// Append appends the line of each record.
func (e *Encoder) Append(dst []byte, records ...messages.Record) []byte {
	for i := range records {
		r, start := &records[i], len(dst)
		if text, short := e.shorten(r); short {
			dst = appendShort(dst, r, r.Seq-e.model, text)
		} else {
			dst = AppendRecord(dst, r.Seq, r.At, r.Dir, r.Kind, r.Msg)
		}
		e.last, e.distance = r.Seq, e.distance+len(dst)-start
	}
	return dst
}

// shorten gives the text of a chunk that has its models. Any other chunk becomes one.
func (e *Encoder) shorten(r *messages.Record) (text jsonx.Quoted, short bool) {
	if r.Seq != e.last+1 || e.distance > reach {
		*e = Encoder{}
	}
	if !record.IsChunk(r.Dir, r.Kind) {
		return nil, false
	}
	text, fits := e.frame.Text(r.Msg)
	switch fits = fits && r.Kind == e.kind; {
	case fits && e.written == models:
		return text, true
	case fits && r.Seq == e.model+e.written:
		e.written++
	default:
		*e = Encoder{kind: r.Kind, frame: record.FrameOf(r.Msg), model: r.Seq, written: 1}
	}
	return nil, false
}

func appendShort(dst []byte, r *messages.Record, back int64, text jsonx.Quoted) []byte {
	key := sayKey
	if r.Kind == record.KindThoughtChunk {
		key = thinkKey
	}
	dst = strconv.AppendInt(append(dst, recordPrefix...), r.Seq, 10)
	dst = strconv.AppendInt(append(dst, key...), r.At, 10)
	dst = strconv.AppendInt(append(dst, ','), back, 10)
	return append(append(append(dst, ','), text...), shortEnd+"\n"...)
}

// short reads what follows the key of a short line, up to its text.
func (p *headParser) short(seq int64, kind string) (head, bool) {
	h := head{seq: seq, dir: record.DirIn, kind: kind, at: p.number()}
	p.skip(",")
	h.model = seq - p.number()
	return h, p.skip(",") && 0 < h.model && h.model < seq
}

// restorer is what a reader keeps from one short line to the next.
type restorer struct {
	model int64
	kind  string
	frame record.Frame
	text  []byte
	// buf serves the search for models, which happens in the midst of an iteration.
	buf *bufio.Reader
}

// whole gives a short line the text that [AppendRecord] would have, until the next call. One that is damaged stays short.
func (r *reader) whole(l line) line {
	if l.model == 0 {
		return l
	}
	text, ok := r.shortText(&l)
	if !ok {
		return l
	}
	s := &r.restorer
	s.text = appendHead(s.text[:0], l.seq, l.at, l.dir, l.kind)
	l.model, l.size = 0, len(s.text)
	s.text = append(s.frame.AppendMsg(s.text, text), recordEnd...)
	l.text = s.text
	return l
}

// shortText gives the text of a short line, and leaves its frame in the restorer.
func (r *reader) shortText(l *line) (jsonx.Quoted, bool) {
	rest, closed := bytes.CutSuffix(trimEnd(r.text(*l)), []byte(shortEnd))
	text, ok := jsonx.AsQuoted(rest[min(l.size, len(rest)):])
	if !closed || !ok {
		return nil, false
	}
	if s := &r.restorer; s.model != l.model || s.kind != l.kind {
		s.model, s.kind, s.frame = l.model, l.kind, r.frameFor(*l)
	}
	return text, true
}

// frameFor lets the models of a short line outvote one that is garbled.
// If all are lost the text is still worth having, so it gets a bare frame, for the chat whose folder holds the log.
func (r *reader) frameFor(l line) record.Frame {
	switch frames := r.modelsOf(l); {
	case len(frames) == 0:
		bare := record.Update{Kind: l.kind}
		return record.FrameOf(bare.AppendMsg(nil, filepath.Base(filepath.Dir(r.file.Name()))))
	case len(frames) == models && frames[1] == frames[2]:
		return frames[1]
	default:
		return frames[0]
	}
}

func (r *reader) modelsOf(l line) (frames []record.Frame) {
	if r.restorer.buf == nil {
		r.restorer.buf = bufio.NewReaderSize(nil, bufferSize/4)
	}
	aside := &reader{file: r.file, buf: r.restorer.buf, start: r.start, eof: r.eof}
	to := Position{l.seq, l.start}
	from := to
	for distance := int64(2 << 10); from.Seq >= l.model; distance *= 2 {
		from = aside.anchorBefore(from, distance)
	}
	for model := range aside.matching(record.Query{After: l.model - 1, Before: l.model + models}, from, to) {
		if model.model != 0 || model.kind != l.kind {
			continue
		}
		if rec, ok := aside.record(model); ok {
			if frame := record.FrameOf(rec.Msg); frame != (record.Frame{}) {
				frames = append(frames, frame)
			}
		}
	}
	r.fail(aside.err)
	return frames
}
