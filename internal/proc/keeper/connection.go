package keeper

import (
	"math"
	"net"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/outlet"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper/frame"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// linger is how long text may wait for other chats' text, so that many share one write and one wake-up of the daemon.
const linger = time.Millisecond

// connection is the daemon's, once it has said hello.
type connection struct {
	conn net.Conn
	out  *outlet.Outlet
	// wroteAt is when it was last flushed, and speaker the agent whose text came last.
	wroteAt time.Time
	speaker uint64
	// lingering rings with a flush, if it is set.
	lingering *time.Timer
	lingers   bool
	closed    bool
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

type lingerOver struct {
	mail.Quiet
	of *connection
}

func (k *keeper) open(conn net.Conn) *connection {
	c, report := &connection{conn: conn}, k.lane.Carry(supervision.Mailer(k.ctx))
	c.out = outlet.New(conn, func(message any) {
		if flushed, ok := message.(*outlet.Flushed); ok {
			message = &written{flushed, c}
		}
		report(message)
	})
	c.lingering = time.AfterFunc(math.MaxInt64, func() { report(&lingerOver{of: c}) })
	routine.Go(report, func() {
		for reader, more := frame.NewReader(conn), true; more; {
			batch, err := reader.Next()
			more = err == nil
			report(&frames{from: c, frames: batch})
		}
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
		k.daemon.flush()
	}
}

func (c *connection) flush() {
	if c.lingers {
		c.lingering.Stop()
	}
	c.wroteAt, c.lingers = time.Now(), false
	c.out.Flush() // a failure shows as the end of the reading
}

// flushText holds text back only while several agents speak at once. One that speaks alone never waits.
func (c *connection) flushText(speaker uint64) {
	alone := speaker == c.speaker
	c.speaker = speaker
	switch left := linger - time.Since(c.wroteAt); {
	case left <= 0, alone && !c.lingers:
		c.flush()
	case !c.lingers:
		c.lingers = true
		c.lingering.Reset(left)
	}
}

func (c *connection) close() {
	c.closed = true
	c.lingering.Stop()
	_ = c.conn.Close()
}
