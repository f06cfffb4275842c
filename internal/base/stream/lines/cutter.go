package lines

import "bytes"

// Cutter makes batches of a stream that its owner reads.
type Cutter struct {
	// Limit is the longest line that is kept, in bytes, not counting the \n.
	Limit int
	// partial is the start of a line that spans reads, in pieces, so that a huge one is copied only once more.
	// begun is its size, which alone is kept of a line over the limit.
	partial [][]byte
	begun   int64
}

// Cut takes the next batch out of data, with which it may share its bytes. The batch is empty if data is all the start of a line.
func (c *Cutter) Cut(data []byte) (batch Batch, rest []byte) {
	first := bytes.IndexByte(data, '\n')
	if first < 0 {
		c.keep(data)
		return Batch{}, nil
	}
	partial, size := c.partial, c.begun+int64(first)
	c.partial, c.begun = nil, 0
	if size > int64(c.Limit) {
		return Batch{Skipped: size}, data[first+1:]
	}
	end := first + 1 + c.fitting(data[first+1:])
	if partial == nil {
		return Batch{Data: data[:end]}, data[end:]
	}
	return Batch{Data: bytes.Join(append(partial, data[:end]), nil)}, data[end:]
}

// Ending is what a stream that has ended lacks for its last line to be whole.
func (c *Cutter) Ending() []byte {
	if c.begun == 0 {
		return nil
	}
	return []byte{'\n'}
}

// fitting is the length of the whole lines that data starts with, up to the first one over the limit.
func (c *Cutter) fitting(data []byte) int {
	end := 0
	for {
		window := data[end:]
		if len(window) > c.Limit {
			window = window[:c.Limit+1]
		}
		last := bytes.LastIndexByte(window, '\n')
		if last < 0 {
			return end
		}
		end += last + 1
	}
}

func (c *Cutter) keep(piece []byte) {
	c.begun += int64(len(piece))
	switch last := len(c.partial) - 1; {
	case c.begun > int64(c.Limit):
		c.partial = nil
	case last >= 0 && len(c.partial[last]) < idleSize: // a trickle must not cost a piece for each byte
		c.partial[last] = append(c.partial[last], piece...)
	default:
		c.partial = append(c.partial, bytes.Clone(piece))
	}
}
