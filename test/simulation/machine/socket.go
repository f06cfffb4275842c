package machine

import (
	"context"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"syscall"
	"time"
)

// pipeHolds is how many bytes may wait in a pipe before its writer does.
const pipeHolds = 64 << 10

// pipe carries bytes one way.
type pipe struct {
	waiting []byte
	// arrives is when they can be read.
	arrives time.Time
	// ended is set once the writer has closed it, and broken once the reader has.
	ended, broken bool
	changed       condition
}

// condition wakes the goroutines that wait for a change.
type condition struct{ next chan struct{} }

func (c *condition) announce() {
	if c.next != nil {
		close(c.next)
		c.next = nil
	}
}

// await also returns at a time, unless that is zero.
func (c *condition) await(until time.Time) {
	if c.next == nil {
		c.next = make(chan struct{})
	}
	if until.IsZero() {
		<-c.next
		return
	}
	select {
	case <-c.next:
	case <-time.After(time.Until(until)):
	}
}

// conn is one end of a socket. It has a deadline only for reading.
type conn struct {
	owner, peer *Process
	in, out     *pipe
	deadline    time.Time
}

func connect(a, b *Process) (ofA, ofB *conn) {
	there, back := &pipe{}, &pipe{}
	ofA, ofB = &conn{owner: a, peer: b, in: back, out: there}, &conn{owner: b, peer: a, in: there, out: back}
	a.hold(ofA)
	b.hold(ofB)
	return ofA, ofB
}

func (c *conn) Read(into []byte) (int, error) {
	for p := c.in; ; {
		switch {
		case p.broken:
			return 0, net.ErrClosed
		case !c.deadline.IsZero() && time.Until(c.deadline) <= 0:
			return 0, os.ErrDeadlineExceeded
		case len(p.waiting) == 0 && p.ended:
			return 0, io.EOF
		case len(p.waiting) == 0:
			p.changed.await(c.deadline)
		case !p.ended && time.Until(p.arrives) > 0: // a kernel does not keep back what a dead process wrote
			p.changed.await(p.arrives)
		default:
			n := copy(into, p.waiting[:sometimesPart(len(p.waiting))])
			p.waiting = p.waiting[:copy(p.waiting, p.waiting[n:])]
			p.changed.announce()
			return n, nil
		}
	}
}

// sometimesPart is mostly the whole of a size above 0, and else a part of it.
func sometimesPart(size int) int {
	if rand.N(16) == 0 {
		return 1 + rand.N(size)
	}
	return size
}

func (c *conn) Write(data []byte) (int, error) {
	Step("writes to", c.peer.Name())
	p := c.out
	for len(p.waiting) >= pipeHolds && !p.broken && !p.ended {
		p.changed.await(time.Time{})
	}
	if p.broken || p.ended {
		return 0, syscall.EPIPE
	}
	if late := weather.Delay(LateMessage, c.peer.Name()); late > 0 {
		p.arrives = time.Now().Add(late)
	}
	p.waiting = append(p.waiting, data...)
	p.changed.announce()
	return len(data), nil
}

func (c *conn) Close() error {
	c.owner.release(c)
	c.in.broken, c.out.ended = true, true
	c.in.changed.announce()
	c.out.changed.announce()
	return nil
}

func (c *conn) SetDeadline(at time.Time) error {
	c.deadline = at
	c.in.changed.announce()
	return nil
}

func (c *conn) SetReadDeadline(at time.Time) error { return c.SetDeadline(at) }

func (*conn) SetWriteDeadline(time.Time) error { return nil }

func (*conn) LocalAddr() net.Addr  { return &net.UnixAddr{Net: "unix"} }
func (*conn) RemoteAddr() net.Addr { return &net.UnixAddr{Net: "unix"} }

// Peer is the id of the process at the other end of a socket.
func Peer(c net.Conn) int { return c.(*conn).peer.PID }

// FileConn is as in net, for the descriptor that [Detach] passes on.
func FileConn(*File) (net.Conn, error) { return Current().third, nil }

// FileListener fails, since [Exec] passes none on.
func FileListener(*File) (net.Listener, error) { return nil, syscall.EBADF }

// UnixListener is as in net.
type UnixListener struct {
	net.Listener
	owner   *Process
	queue   []*conn
	closed  bool
	changed condition
}

// ListenUnix is as in net.
func ListenUnix(_ string, address *net.UnixAddr) (*UnixListener, error) {
	l := &UnixListener{owner: Current()}
	if _, err := create("bind", address.Name, &node{mode: fs.ModeSocket, listener: l}); err != nil {
		return nil, err
	}
	l.owner.hold(l)
	return l, nil
}

// SetUnlinkOnClose does nothing: the socket's name always stays.
func (*UnixListener) SetUnlinkOnClose(bool) {}

// Accept is as in net.
func (l *UnixListener) Accept() (net.Conn, error) {
	for len(l.queue) == 0 && !l.closed {
		l.changed.await(time.Time{})
	}
	if l.closed {
		return nil, net.ErrClosed
	}
	first := l.queue[0]
	l.queue = l.queue[1:]
	return first, nil
}

// Close is as in net.
func (l *UnixListener) Close() error {
	l.owner.release(l)
	for _, c := range l.queue {
		_ = c.Close()
	}
	l.closed = true
	l.changed.announce()
	return nil
}

// Dial is as in net, for a unix socket.
func Dial(_, path string) (net.Conn, error) {
	Step("dials", path)
	n, err := lookUp("connect", path)
	if err != nil {
		return nil, err
	}
	l := n.listener
	if l == nil || l.closed {
		return nil, syscall.ECONNREFUSED
	}
	ours, theirs := connect(Current(), l.owner)
	l.queue = append(l.queue, theirs)
	l.changed.announce()
	return ours, nil
}

// DialUnix is as in net.
func DialUnix(network string, _, address *net.UnixAddr) (net.Conn, error) {
	return Dial(network, address.Name)
}

// Dialer is as in net.
type Dialer struct{}

// DialContext is as in net.
func (*Dialer) DialContext(_ context.Context, network, path string) (net.Conn, error) {
	return Dial(network, path)
}
