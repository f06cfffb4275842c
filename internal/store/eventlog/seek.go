package eventlog

import "bytes"

// seek bisects for a position shortly before the first record whose seq is above the given one.
func (r *reader) seek(seq int64) Position {
	low, high := r.start, r.eof.Offset
	for low.Seq < seq && high-low.Offset > bufferSize {
		middle := low.Offset + (high-low.Offset)/2
		if found, ok := r.anchor(middle, high); ok && found.Seq <= seq {
			low = found
		} else {
			high = middle
		}
	}
	return low
}

// anchor finds the position after the first line that starts between two offsets and that
// the next line follows in seq. Asking two lines keeps a garbled number from misleading a search.
func (r *reader) anchor(from, to int64) (Position, bool) {
	start := to
	for rest := range r.lines(from, to) {
		start = rest.end
		break
	}
	if start >= to {
		return Position{}, false
	}
	var previous line
	for l := range r.lines(start, r.eof.Offset) {
		if previous.seq != 0 && l.seq == previous.seq+1 {
			return previous.after(), true
		}
		if l.start >= to {
			break
		}
		previous = l
	}
	return Position{}, false
}

// anchorBefore finds a position about distance bytes before p, or else the start.
func (r *reader) anchorBefore(p Position, distance int64) Position {
	for to := p.Offset; to-distance > r.start.Offset; to, distance = to-distance, 2*distance {
		if found, ok := r.anchor(to-distance, to); ok && found.Offset < p.Offset {
			return found
		}
	}
	return r.start
}

// lineStart is the offset of the line that holds the byte at offset.
func (r *reader) lineStart(offset int64) int64 {
	chunk := make([]byte, bufferSize)
	for offset > 0 && r.err == nil {
		size := min(offset, bufferSize)
		offset -= size
		n, err := r.file.ReadAt(chunk[:size], offset)
		r.fail(err)
		if i := bytes.LastIndexByte(chunk[:n], '\n'); i >= 0 {
			return offset + int64(i) + 1
		}
	}
	return 0
}
