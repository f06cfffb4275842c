package proc

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// MaxTail is the most a pipe holds, and so the most an exited process can have
// left unread. It keeps a descendant that goes on writing from putting off EOF.
const MaxTail = 1 << 20

// output reads a process's stdout or stderr.
type output struct {
	pipe *os.File
	tail int // bytes read since the process exited
}

// writerExited makes Read return what is in the pipe and then EOF.
func (o *output) writerExited() {
	_ = o.pipe.SetReadDeadline(time.Unix(1, 0)) // fails only after Close
}

func (o *output) Read(buf []byte) (int, error) {
	n, err := o.pipe.Read(buf)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return o.readTail(buf)
	}
	return n, err
}

// readTail reads without waiting, and so without regard to the deadline.
func (o *output) readTail(buf []byte) (n int, err error) {
	if o.tail >= MaxTail {
		return 0, io.EOF
	}
	conn, err := o.pipe.SyscallConn()
	if err != nil {
		return 0, err
	}
	if err := conn.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), buf) }); err != nil {
		return 0, err
	}
	if n <= 0 {
		o.tail = MaxTail
		return 0, io.EOF
	}
	o.tail += n
	return n, nil
}

// openPipes returns the daemon's and the child's ends of stdin, stdout and stderr.
func openPipes() (ours, theirs []*os.File, err error) {
	for range 3 {
		r, w, err := os.Pipe()
		if err != nil {
			closeAll(ours...)
			closeAll(theirs...)
			return nil, nil, err
		}
		ours, theirs = append(ours, r), append(theirs, w)
	}
	ours[0], theirs[0] = theirs[0], ours[0]
	return ours, theirs, nil
}

func closeAll[C io.Closer](pipes ...C) {
	for _, pipe := range pipes {
		_ = pipe.Close() // a pipe has nothing to flush, and may be closed already
	}
}
