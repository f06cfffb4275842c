// Package pipe gives an actor one end of a connection in memory, which it reads and writes without blocking.
package pipe

import (
	"net"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/lines"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/outlet"
)

// End belongs to one actor.
type End struct {
	*outlet.Outlet
	stream net.Conn
	turn   chan struct{}
	// paused is set from an [Event] with input until [End.More].
	paused, closed bool
}

// Event is input, or the end of a write. The owner passes it to [End.Take].
type Event struct {
	End  *End
	Data []byte
	// Last says that the other end has closed.
	Last    bool
	flushed *outlet.Flushed
}

// IgnoreDeadLetterLogging keeps a routine race, and what was read, out of an actor system's log.
func (*Event) IgnoreDeadLetterLogging() {}

// Lines opens a pipe whose input comes in whole lines of at most longest bytes, and returns the other end too.
func Lines(report func(any), longest int) (*End, net.Conn) {
	ours, theirs := net.Pipe()
	reader := lines.NewReader(ours, longest)
	return start(ours, report, func() ([]byte, error) {
		batch, err := reader.Next()
		return batch.Data, err
	}), theirs
}

// Pieces takes over one end of a pipe, whose input comes in pieces of at most size bytes.
func Pieces(stream net.Conn, report func(any), size int) *End {
	buffer := make([]byte, size)
	return start(stream, report, func() ([]byte, error) {
		n, err := stream.Read(buffer)
		return slices.Clone(buffer[:n]), err
	})
}

func start(stream net.Conn, report func(any), next func() ([]byte, error)) *End {
	turn := make(chan struct{}, 1)
	e := &End{stream: stream, turn: turn}
	e.Outlet = outlet.New(stream, func(message any) {
		if flushed, ok := message.(*outlet.Flushed); ok {
			message = &Event{End: e, flushed: flushed}
		}
		report(message)
	})
	routine.Go(report, func() {
		for {
			data, err := next()
			report(&Event{End: e, Data: data, Last: err != nil})
			if _, open := <-turn; !open || err != nil {
				return
			}
		}
	})
	return e
}

// Take notes an event. After one with input, nothing more is read until [End.More].
func (e *End) Take(event *Event) {
	if event.flushed == nil {
		e.paused = true
		return
	}
	e.Done(event.flushed)
	e.Flush()
}

// More lets the next input come.
func (e *End) More() {
	if e.paused && !e.closed {
		e.paused = false
		e.turn <- struct{}{}
	}
}

// Close may be repeated, and called on nil.
func (e *End) Close() {
	if e != nil && !e.closed {
		e.closed = true
		close(e.turn)
		_ = e.stream.Close()
	}
}
