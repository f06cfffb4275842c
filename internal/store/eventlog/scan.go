package eventlog

import (
	"bytes"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
)

// Scan gives a visitor the records up to a seq, oldest first. Damaged lines are passed over.
// It is far cheaper than [Replay], since it makes no record of a delta.
func Scan(path string, lastSeq int64, visitor record.Visitor) error {
	return read(path, func(r *reader) error {
		var kind string // of the chunk that was last given whole, whose frame is r.valid
		for l := range r.ordered(r.start, r.eof) {
			if l.seq > lastSeq {
				break
			}
			if l.kind == kind && l.dir == record.DirIn {
				if text, ok := r.delta(&l); ok {
					visitor.Delta(l.seq, l.at, text)
					continue
				}
			}
			if rec, ok := r.record(l); ok {
				if record.IsChunk(rec.Dir, rec.Kind) {
					kind = rec.Kind
				}
				visitor.Record(&rec)
			}
		}
		return nil
	})
}

// delta gives the text of a line, short or whole, that has the frame of the last chunk.
func (r *reader) delta(l *line) (jsonx.Quoted, bool) {
	if l.model != 0 {
		text, ok := r.shortText(l)
		return text, ok && r.restorer.frame == r.valid
	}
	rest, closed := bytes.CutSuffix(l.text, []byte(recordEnd))
	if !closed || len(rest) < l.size {
		return nil, false
	}
	return r.valid.Text(rest[l.size:])
}
