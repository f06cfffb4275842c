package eventlog

import (
	"iter"
	"math"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxWindow bounds the stretch of log that a backward read takes in at once.
const maxWindow = 256 << 10

// ReadPage returns matching records, oldest first, and at least one if any matches.
// hasMore says that the range has more: older ones with Newest, and otherwise newer ones.
// Damaged lines are passed over.
func ReadPage(path string, q record.Query) (records []messages.Record, hasMore bool, err error) {
	if q.Before == 0 {
		q.Before = math.MaxInt64
	}
	err = read(path, func(r *reader) error {
		if q.Newest {
			records, hasMore = r.fill(q, r.backward(q))
			slices.Reverse(records)
		} else {
			records, hasMore = r.fill(q, r.matching(q, r.seek(q.After), r.eof))
		}
		return nil
	})
	if err != nil {
		return nil, false, err
	}
	return records, hasMore, nil
}

// ReadMsg reads at most length bytes of one record's msg, unchecked. Its size is 0 if there is no such record.
func ReadMsg(path string, seq int64, offset, length int) (text string, size int, err error) {
	err = read(path, func(r *reader) error {
		for l := range r.matching(record.Query{After: seq - 1, Before: seq + 1}, r.seek(seq-1), r.eof) {
			if l = r.whole(l); l.model == 0 {
				size = max(int(l.length())-l.size-len(recordEnd), 0)
				offset = min(offset, size)
				text = string(r.text(l.part(l.size+offset, min(length, size-offset))))
			}
			break
		}
		return nil
	})
	return text, size, err
}

func (r *reader) fill(q record.Query, candidates iter.Seq[line]) (records []messages.Record, hasMore bool) {
	overhead := int64(len(`"sessionId":"",`) + len(q.SessionID))
	var used int64
	for l := range candidates {
		l = r.whole(l)
		size := l.length() + overhead
		full := len(records) > 0 && (len(records) == q.Limit || q.MaxBytes > 0 && used+size > int64(q.MaxBytes))
		if full && size > maxWindow {
			return records, true // not worth loading only to see whether it is damaged
		}
		rec, ok := r.record(l)
		if !ok {
			continue
		}
		if full {
			return records, true
		}
		rec.SessionID = q.SessionID
		records, used = append(records, rec), used+size
	}
	return records, false
}

// matching yields, oldest first, the lines between two positions whose head passes the query.
func (r *reader) matching(q record.Query, from, to Position) iter.Seq[line] {
	return func(yield func(line) bool) {
		for l := range r.ordered(from, to) {
			if l.seq == 0 || l.seq <= q.After {
				continue
			}
			if l.seq >= q.Before || q.Kinds.Match(l.dir, l.kind) && !yield(l) {
				return
			}
		}
	}
}

// backward yields what matching does, newest first. It steps back window by window and reads
// each one forward, so that both directions agree on which lines are damaged.
func (r *reader) backward(q record.Query) iter.Seq[line] {
	return func(yield func(line) bool) {
		to := r.eof
		var from Position
		if q.Before == math.MaxInt64 {
			from = r.anchorBefore(to, bufferSize)
		} else {
			from = r.seek(q.Before - 1)
		}
		var window []line
		var texts []byte
		for distance := int64(bufferSize); ; distance = min(2*distance, maxWindow) {
			window, texts = window[:0], texts[:0]
			for l := range r.matching(q, from, to) {
				if l.text != nil {
					texts = append(texts, l.text...)
					l.text = texts[len(texts)-len(l.text):]
				}
				window = append(window, l)
			}
			for _, l := range slices.Backward(window) {
				if !yield(l) {
					return
				}
				q.Before = l.seq
			}
			if from == r.start || from.Seq <= q.After {
				return
			}
			from, to = r.anchorBefore(from, distance), from
		}
	}
}
