package tui

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/sys/unix"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

// untilHangUp also ends with SIGHUP, which would otherwise end the process with the terminal raw and the draft lost,
// and with the terminal itself, after which Bubble Tea would run on for ever.
func untilHangUp(ctx context.Context, terminal *os.File) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGHUP)
	stopped, wake, err := os.Pipe()
	if err != nil {
		return ctx, stop
	}
	watched := []unix.PollFd{{Fd: int32(terminal.Fd())}, {Fd: int32(stopped.Fd()), Events: unix.POLLIN}}
	go func() {
		defer stopped.Close()
		for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
			_, err = unix.Poll(watched, -1)
		}
		if watched[0].Revents&unix.POLLHUP != 0 { // macOS does not poll a terminal, and leaves it to the signal
			stop()
		}
	}()
	return ctx, func() {
		stop()
		_ = wake.Close()
	}
}

// Paint cleans lines, cuts them to a width and gives them their styles.
func (p *Program) Paint(lines []term.Spans, width int) string {
	painted := make([]string, len(lines))
	for i, line := range lines {
		painted[i] = p.Out.Paint(line.Fit(width))
	}
	return strings.Join(painted, "\n")
}

// Ring sounds the bell.
func (p *Program) Ring() { p.Do(tea.Raw("\a")) }
