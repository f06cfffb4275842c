package web

import (
	"context"
	"slices"
	"time"

	"github.com/coder/websocket"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
)

// pulseProtocol lets both ends tell a dead line from a slow one. The daemon sends an empty binary message at each beat, and a long
// line in binary pieces. The client answers what it hears with an empty message now and then.
// WebSocket's own pings would not do: a page cannot see them, and they wait behind a long message.
const pulseProtocol = "acpmux.pulse.v1"

const (
	beat    = 5 * time.Second
	silence = 3 * beat
	// pieceBytes is the least that a line must carry within the silence.
	pieceBytes = 16 << 10
)

// pulse ends a connection whose client has fallen silent.
type pulse struct{ deadline *time.Timer }

func startPulse(valid context.Context, socket *websocket.Conn, end func(), report func(any)) *pulse {
	routine.Go(report, func() {
		for beats := time.Tick(beat); valid.Err() == nil; {
			select {
			case <-beats:
				_ = socket.Write(valid, websocket.MessageBinary, nil) // the reader learns of a failure too
			case <-valid.Done():
			}
		}
	})
	p := &pulse{deadline: time.AfterFunc(silence, end)}
	p.deadline.Stop()
	return p
}

// await reads at most a piece, within the silence. Only time spent listening counts.
func (p *pulse) await(read func([]byte) (int, error), buffer []byte) (int, error) {
	defer p.deadline.Stop()
	p.deadline.Reset(silence)
	return read(buffer[:min(len(buffer), pieceBytes)])
}

// writePieces sends a line with its newline, by which the client knows the last piece.
func writePieces(valid context.Context, socket *websocket.Conn, line []byte) error {
	for piece := range slices.Chunk(line, pieceBytes) {
		if err := socket.Write(valid, websocket.MessageBinary, piece); err != nil {
			return err
		}
	}
	return nil
}
