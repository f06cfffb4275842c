package cast

import "bytes"

// LineTap shows Each the whole lines that are written to it.
type LineTap struct {
	Each func(line []byte)
	rest []byte
}

func (t *LineTap) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		t.rest = append(t.rest, piece...)
		if piece[len(piece)-1] == '\n' {
			t.Each(t.rest)
			t.rest = t.rest[:0]
		}
	}
	return len(data), nil
}
