// Package frame is what a daemon and a keeper say to each other.
//
// The two may be of different builds. Each passes over the kinds and fields that it does not know, and
// [Version] changes only with something that cannot be passed over.
package frame

import (
	"bufio"
	"encoding/binary"
	"io"
)

// Version is that of this protocol.
const Version = 1

// Kind says what a frame is for.
type Kind byte

// The kinds. Their values never change.
const (
	// Hello, with a [Greeting], makes the connection that of the keeper's daemon. It may be repeated. Welcome, with an [Account], answers each.
	Hello   Kind = 'H'
	Welcome Kind = 'W'

	// Start has an [Order].
	Start Kind = 'S'
	// Rejoin asks for an agent's events after Number, as Start does for all of them.
	Rejoin Kind = 'R'
	// Tell has an [agent.Named]. One whose Number has come before is passed over.
	Tell Kind = 'T'
	// Logged lets the keeper forget the events up to Number.
	Logged Kind = 'L'
	// Stop ends the agent, whose last events still come. Drop ends and forgets it.
	Stop Kind = 'X'
	Drop Kind = 'D'

	// Said has [Events], of which the last has Number.
	Said Kind = 'E'
	// Gone says that the keeper has no such agent, and that nothing of it runs.
	Gone Kind = 'G'
	// Ending says that the keeper starts no more agents, and is stopping those that it has.
	Ending Kind = 'Z'
)

// Frame is one message. An agent's commands are numbered from 1, and so are its events.
type Frame struct {
	Kind          Kind
	Agent, Number uint64
	Payload       []byte
}

// A frame is its kind, its agent, its number, the size of its payload, and that.
const headSize = 1 + 8 + 8 + 4

// Append appends the frame as it travels.
func (f Frame) Append(dst []byte) []byte {
	return append(f.appendHead(dst, len(f.Payload)), f.Payload...)
}

func (f Frame) appendHead(dst []byte, payload int) []byte {
	dst = binary.BigEndian.AppendUint64(append(dst, byte(f.Kind)), f.Agent)
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(dst, f.Number), uint32(payload))
}

// usualBatch bounds the guess of how many frames have come.
const usualBatch = 64

// Reader reads frames in batches. It is for one goroutine.
type Reader struct{ from *bufio.Reader }

// NewReader makes a reader.
func NewReader(from io.Reader) Reader { return Reader{bufio.NewReaderSize(from, 64<<10)} }

// Next waits for one frame, and adds the whole ones that came with it.
func (r Reader) Next() (frames []Frame, err error) {
	for len(frames) == 0 || r.from.Buffered() >= headSize {
		head, err := r.from.Peek(headSize)
		if err != nil {
			return nil, err
		}
		f := Frame{Kind: Kind(head[0]), Agent: binary.BigEndian.Uint64(head[1:]), Number: binary.BigEndian.Uint64(head[9:])}
		size := int(binary.BigEndian.Uint32(head[17:]))
		if len(frames) > 0 && r.from.Buffered() < headSize+size {
			break
		}
		if frames == nil {
			frames = make([]Frame, 0, 1+min(r.from.Buffered()/(headSize+size), usualBatch))
		}
		_, _ = r.from.Discard(headSize) // it is there
		f.Payload = make([]byte, size)
		if _, err := io.ReadFull(r.from, f.Payload); err != nil {
			return nil, err
		}
		frames = append(frames, f)
	}
	return frames, nil
}
