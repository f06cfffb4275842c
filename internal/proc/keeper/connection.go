package keeper

import (
	"net"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/outlet"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper/frame"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// connection is the daemon's, once it has said hello.
type connection struct {
	conn   net.Conn
	out    *outlet.Outlet
	report func(any)
	pace   pace
	closed bool
}

type arrival struct {
	mail.Quiet
	conn net.Conn
}

// frames has none once the connection has ended.
type frames struct {
	mail.Quiet
	from   *connection
	frames []frame.Frame
}

// written is the end of a slow write.
type written struct {
	*outlet.Flushed
	to *connection
}

func (k *keeper) open(conn net.Conn) *connection {
	c, report := &connection{conn: conn}, k.lane.Carry(supervision.Mailer(k.ctx))
	c.out = outlet.New(conn, func(message any) {
		if flushed, ok := message.(*outlet.Flushed); ok {
			message = &written{flushed, c}
		}
		report(message)
	})
	c.report = report
	reader := frame.NewReader(conn)
	k.lane.Feed(supervision.Mailer(k.ctx), func() any {
		batch, err := reader.Next()
		if err == nil {
			return &frames{from: c, frames: batch}
		}
		report(&frames{from: c})
		return nil
	})
	return c
}

func (k *keeper) read(msg *frames) {
	from := msg.from
	switch {
	case len(msg.frames) == 0 && from == k.daemon:
		k.abandoned()
	case len(msg.frames) == 0:
		from.close()
	}
	for _, f := range msg.frames {
		switch {
		case k.ending || from.closed:
		case f.Kind == frame.Hello:
			k.welcome(from, jsonx.Lenient[frame.Greeting](f.Payload))
		case from == k.daemon:
			k.obey(f)
		}
	}
}

func (k *keeper) send(f frame.Frame) {
	if k.daemon != nil {
		k.daemon.out.Buffer = f.Append(k.daemon.out.Buffer)
		k.daemon.out.Flush() // a failure shows as the end of the reading
	}
}

func (c *connection) close() {
	c.closed = true
	_ = c.conn.Close()
}
