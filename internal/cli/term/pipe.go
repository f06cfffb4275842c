package term

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// Abandoned is closed once the stream's reader has gone, which a command that seldom writes would not notice.
func (s *Stream) Abandoned() <-chan struct{} {
	gone := make(chan struct{})
	if f, ok := s.w.(*os.File); ok {
		watched := []unix.PollFd{{Fd: int32(f.Fd()), Events: unix.POLLHUP}}
		go func() {
			_, err := unix.Poll(watched, -1)
			for errors.Is(err, unix.EINTR) {
				_, err = unix.Poll(watched, -1)
			}
			if watched[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0 {
				close(gone)
			}
		}()
	}
	return gone
}
