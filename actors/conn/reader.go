package conn

import (
	"bytes"
	"io"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/lines"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
)

// input is a batch of the client's lines, decoded.
type input struct {
	mail.Quiet
	requests []*request
	last     bool
}

// reader is the goroutine that blocks on the client. It hands over one batch at a time.
type reader struct {
	turn   chan struct{}
	paused bool
}

func startReader(stream io.Reader, report func(any)) *reader {
	turn := make(chan struct{}, 1)
	routine.Go(report, func() {
		source := lines.NewReader(stream, wire.MaxIn)
		for {
			batch, err := source.Next()
			in := &input{last: err != nil}
			for line := range bytes.Lines(batch.Data) {
				in.requests = append(in.requests, &request{Incoming: wire.Decode(line), size: len(line)})
			}
			if batch.Skipped > 0 {
				in.requests = append(in.requests, &request{Incoming: wire.Incoming{ID: wire.Null(), Err: wire.TooLarge("the request", int(batch.Skipped), wire.MaxIn)}})
			}
			report(in)
			if _, open := <-turn; !open || err != nil {
				return
			}
		}
	})
	return &reader{turn: turn}
}

func (r *reader) resume() {
	if r.paused {
		r.paused = false
		r.turn <- struct{}{}
	}
}

func (r *reader) stop() {
	if r != nil {
		close(r.turn)
	}
}
