package proc

import (
	"errors"
	"io"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/instant"
)

// NewPoller gives nil if the launcher's processes have no pipes, or the system has no room. owner hears of a panic.
func NewPoller(of Launcher, owner func(any)) Poller {
	if _, ours := of.(*launcher); !ours {
		return nil
	}
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil
	}
	_ = unix.SetNonblock(fd, true) // so that the runtime waits for it
	p := &poller{epoll: os.NewFile(uintptr(fd), "epoll"), ready: make(chan []Readable), closed: make(chan struct{})}
	p.conn, _ = p.epoll.SyscallConn() // it fails only for a nil file
	routine.Go(owner, func() {
		defer close(p.ready)
		// One call, since each new one would look before it waits, and so starve all else that the runtime waits for.
		if err := p.conn.Read(p.collect); err != nil && !isClosed(p.closed) {
			panic(err)
		}
	})
	return p
}

type poller struct {
	epoll  *os.File
	conn   syscall.RawConn
	events [256]unix.EpollEvent
	ready  chan []Readable
	closed chan struct{}
}

func (p *poller) Next() []Readable { return <-p.ready }

func (p *poller) Close() {
	close(p.closed)
	closeAll(p.epoll)
}

// collect passes on all that is ready, and reports whether the poller is closed.
func (p *poller) collect(epoll uintptr) bool {
	for {
		events := pending(epoll, p.events[:])
		if len(events) == 0 {
			return false
		}
		ready := make([]Readable, len(events))
		for i, e := range events {
			ready[i] = Readable{Key: uint64(uint32(e.Pad))<<32 | uint64(uint32(e.Fd)), HungUp: e.Events&unix.EPOLLHUP != 0}
		}
		select {
		case p.ready <- ready:
		case <-p.closed:
			return true
		}
		if len(events) < len(p.events) {
			return false
		}
	}
}

// pending does not wait, and so is kept from the runtime as the calls of package instant are.
func pending(epoll uintptr, events []unix.EpollEvent) []unix.EpollEvent {
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, epoll, uintptr(unsafe.Pointer(&events[0])), uintptr(len(events)), 0, 0, 0)
	if errno != 0 {
		panic(os.NewSyscallError("epoll_pwait", errno))
	}
	return events[:n]
}

func (p *poller) Tap(of Process, key uint64) (io.ReadCloser, error) {
	pipe := of.(*process).stdout.pipe
	fd, err := duplicate(pipe)
	if err != nil {
		return nil, err
	}
	event := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLET, Fd: int32(key), Pad: int32(key >> 32)}
	closed := p.conn.Control(func(epoll uintptr) { err = unix.EpollCtl(int(epoll), unix.EPOLL_CTL_ADD, fd, &event) })
	if err = errors.Join(closed, err); err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	closeAll(pipe) // or the runtime would hear of each write too
	return tap(fd), nil
}

func duplicate(file *os.File) (fd int, err error) {
	conn, _ := file.SyscallConn() // it fails only for a nil file
	closed := conn.Control(func(from uintptr) { fd, err = unix.FcntlInt(from, unix.F_DUPFD_CLOEXEC, 0) })
	return fd, errors.Join(closed, err)
}

type tap int

func (t tap) Read(buf []byte) (int, error) {
	switch n, err := instant.Read(uintptr(t), buf); {
	case n > 0:
		return n, nil
	case errors.Is(err, unix.EAGAIN):
		return 0, nil
	}
	return 0, io.EOF
}

func (t tap) Close() error { return unix.Close(int(t)) }
