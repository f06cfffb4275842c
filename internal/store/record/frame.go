package record

import (
	"bytes"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxFramed is the size of a msg from which its frame is too small a part to matter.
const maxFramed = 2 << 10

// Frame is all of a chunk's msg but its text: what the deltas of one message have in common, ids and _meta included.
// If a msg is valid JSON, so is its frame around any other string. The zero Frame fits no msg.
type Frame struct{ before, after string }

// Visitor is given a log's records in order.
type Visitor interface {
	Record(*messages.Record)
	// Delta stands for a record with the kind and the frame of the last chunk. Its text lasts only for the call.
	Delta(seq, at int64, text jsonx.Quoted)
}

// IsChunk reports whether a record is a piece of a reply or of a thought.
func IsChunk(dir, kind string) bool {
	return dir == DirIn && (kind == KindMessageChunk || kind == KindThoughtChunk)
}

// FrameOf cuts out the first string under the key "text" after the key "content".
// The log's short lines rely on that, so it may never change. It is zero for a msg that is long, is not one line, or has no such string.
func FrameOf(msg []byte) Frame {
	if len(msg) > maxFramed || bytes.IndexByte(msg, '\n') >= 0 {
		return Frame{}
	}
	_, rest, _ := bytes.Cut(msg, []byte(`"content":`))
	_, rest, _ = bytes.Cut(rest, []byte(`"text":`))
	rest = bytes.TrimLeft(rest, " ")
	text, ok := jsonx.LeadingQuoted(rest)
	if !ok {
		return Frame{}
	}
	return Frame{string(msg[:len(msg)-len(rest)]), string(rest[len(text):])}
}

// Text reports whether a msg that is not long has this frame, and gives what stands in it.
func (f Frame) Text(msg []byte) (jsonx.Quoted, bool) {
	start, end := len(f.before), len(msg)-len(f.after)
	if start == 0 || start > end || len(msg) > maxFramed || string(msg[:start]) != f.before || string(msg[end:]) != f.after {
		return nil, false
	}
	return jsonx.AsQuoted(msg[start:end])
}

// AppendMsg appends the frame around a text.
func (f Frame) AppendMsg(dst []byte, text jsonx.Quoted) []byte {
	return append(append(append(dst, f.before...), text...), f.after...)
}
