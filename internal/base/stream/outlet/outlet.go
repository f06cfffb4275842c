// Package outlet lets an actor write to a pipe or socket without ever blocking.
package outlet

import (
	"errors"
	"io"
	"slices"
	"syscall"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/instant"
)

// keptBuffer is the largest buffer that is used again, in bytes.
const keptBuffer = 256 << 10

// Outlet belongs to one actor. What the kernel takes at once is written in place, and the rest by a goroutine.
type Outlet struct {
	// Buffer is appended to by the owner, and written by [Outlet.Flush].
	Buffer []byte

	writer io.Writer
	raw    syscall.RawConn
	report func(any)
	// inFlight is the buffer of a slow write.
	inFlight []byte
	err      error
}

// Flushed reports the end of a slow write. The owner passes it to [Outlet.Done].
type Flushed struct {
	err error
}

// IgnoreDeadLetterLogging keeps a routine race out of an actor system's log.
func (*Flushed) IgnoreDeadLetterLogging() {}

// New makes an outlet that sends its owner [Flushed] through report.
// A writer that has a descriptor must be in non-blocking mode, as Go's sockets and pipes are.
func New(writer io.Writer, report func(any)) *Outlet {
	o := &Outlet{writer: writer, report: report}
	if conn, ok := writer.(syscall.Conn); ok {
		o.raw, _ = conn.SyscallConn()
	}
	return o
}

// Add appends to the buffer. Data that is large and comes first is not copied, so it must not change.
func (o *Outlet) Add(data []byte) {
	if len(o.Buffer) == 0 && len(data) > keptBuffer {
		o.Buffer = slices.Clip(data)
		return
	}
	o.Buffer = append(o.Buffer, data...)
}

// Backlog counts the bytes that are held: those that wait, and all of a slow write until it ends.
func (o *Outlet) Backlog() int { return len(o.inFlight) + len(o.Buffer) }

// Err is the first failure. From then on everything is discarded.
func (o *Outlet) Err() error { return o.err }

// Flush begins to write the buffer.
func (o *Outlet) Flush() {
	if o.inFlight != nil || len(o.Buffer) == 0 {
		return
	}
	rest := o.Buffer[o.writeNow(o.Buffer):]
	if len(rest) == 0 || o.err != nil {
		if o.Buffer = o.Buffer[:0]; cap(o.Buffer) > keptBuffer {
			o.Buffer = nil
		}
		return
	}
	o.Buffer, o.inFlight = nil, o.Buffer
	writer, report := o.writer, o.report
	routine.Go(report, func() {
		_, err := writer.Write(rest)
		report(&Flushed{err: err})
	})
}

// Done takes note of the end of a slow write, and takes its buffer back.
func (o *Outlet) Done(flushed *Flushed) {
	if cap(o.Buffer) < cap(o.inFlight) && cap(o.inFlight) <= keptBuffer {
		o.Buffer = append(o.inFlight[:0], o.Buffer...)
	}
	o.inFlight, o.err = nil, flushed.err
}

// Listening reports whether a socket's peer, which has ended its input, may still read.
func (o *Outlet) Listening() bool {
	if o.inFlight == nil {
		o.writeNow(nil)
	}
	return o.raw != nil && o.err == nil
}

func (o *Outlet) writeNow(data []byte) (written int) {
	if o.raw == nil || o.err != nil {
		return 0
	}
	var failure error
	o.err = o.raw.Write(func(fd uintptr) bool {
		written, failure = instant.Write(fd, data)
		return true
	})
	if failure != nil && !errors.Is(failure, syscall.EAGAIN) && !errors.Is(failure, syscall.EINTR) {
		o.err = failure
	}
	return max(written, 0)
}
