package conn

import (
	"bytes"
	"io"
	"net"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/lines"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

const (
	// maxStewards is the room past the socket's limit. A newcomer takes the place of the oldest, so it is never full.
	maxStewards = 16
	// stewardTime outlasts a shutdown.
	stewardTime = 30 * time.Second
)

// steward is a connection past the limit that has come to inspect or stop the daemon.
type steward struct {
	mail.Quiet
	mail.Accept
}

// screen reads the first request of a connection past the limit, since clients show no error that
// answers none. It reports a steward. Any other gets the refusal, and is closed.
func screen(accept mail.Accept, refusal *messages.Error, report func(any)) {
	const patience = 2 * time.Second
	stream := accept.Stream
	hangUp := time.AfterFunc(2*patience, func() { _ = stream.Close() })
	var read bytes.Buffer
	var first wire.Incoming
	request, reading := wire.Incoming{ID: wire.Null()}, routine.Start(func() { first = firstRequest(stream, &read) })
	select {
	case <-reading.Done():
		routine.Wait(reading)
		request = first
	case <-time.After(patience):
	}
	if socket, ok := stream.(*net.UnixConn); ok && request.Stewards() {
		hangUp.Reset(stewardTime)
		accept.Stream = &rewound{socket, &read}
		report(&steward{Accept: accept})
		return
	}
	_, _ = stream.Write(wire.AppendReply(nil, request.ID, nil, refusal))
	hangUp.Stop()
	_ = stream.Close()
}

// firstRequest copies all that it reads to read.
func firstRequest(stream io.Reader, read io.Writer) wire.Incoming {
	const longest = 64 << 10
	batch, _ := lines.NewReader(io.TeeReader(io.LimitReader(stream, 2*longest), read), longest).Next()
	for line := range bytes.Lines(batch.Data) {
		if in := wire.Decode(line); in.ID != nil {
			return in
		}
	}
	return wire.Incoming{ID: wire.Null()}
}

// rewound gives again what was read from a socket.
type rewound struct {
	*net.UnixConn
	read *bytes.Buffer
}

func (r *rewound) Read(buf []byte) (int, error) {
	if r.read.Len() > 0 {
		return r.read.Read(buf)
	}
	return r.UnixConn.Read(buf)
}

// screen lets a fault in it cost that one connection, which is hung up on in time, and not the supervisor of all.
func (s *supervisor) screen(ctx actor.Context, accept mail.Accept, refusal *messages.Error) {
	log, report := s.setup.Log, supervision.Mailer(ctx)
	routine.Go(func(failed any) {
		log.Error().Err(failed.(*routine.Panic)).Bytes("stack", failed.(*routine.Panic).Stack).Msg("a connection past the limit was not screened")
	}, func() { screen(accept, refusal, report) })
}
