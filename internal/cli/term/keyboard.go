package term

import (
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Keyboard reads answers from a terminal. It reads only while a question is open,
// so what is typed at other times stays there for the shell.
type Keyboard struct{ fd int }

// NewKeyboard returns nil unless stdin is a terminal.
func NewKeyboard(stdin io.Reader) *Keyboard {
	if f, ok := stdin.(*os.File); ok && isTerminal(f) {
		return &Keyboard{int(f.Fd())}
	}
	return nil
}

// InBackground reports whether this is a background job, which a read would suspend.
func (k *Keyboard) InBackground() bool {
	group, err := unix.IoctlGetInt(k.fd, unix.TIOCGPGRP)
	return err == nil && group != 0 && group != unix.Getpgrp()
}

// Listen waits for one line. Call it before showing the question: it discards what was typed
// earlier, which was meant for something else. The channel is closed without a line at the
// end of input. Call stop in any case; it discards a half-typed answer.
func (k *Keyboard) Listen() (line <-chan string, stop func()) {
	result := make(chan string, 1)
	stopped, wake, err := os.Pipe()
	if err != nil {
		close(result)
		return result, func() {}
	}
	discardInput(k.fd)
	go func() {
		defer close(result)
		defer stopped.Close()
		if text, ok := k.readLine(int(stopped.Fd())); ok {
			result <- text
		}
	}()
	return result, func() {
		_ = wake.Close()
		for range result {
			continue
		}
		discardInput(k.fd)
	}
}

// readLine uses select because poll does not work on a macOS terminal.
func (k *Keyboard) readLine(stopped int) (string, bool) {
	var line []byte
	buf := make([]byte, 4096)
	for max(k.fd, stopped) < unix.FD_SETSIZE {
		var ready unix.FdSet
		ready.Set(k.fd)
		ready.Set(stopped)
		_, err := unix.Select(max(k.fd, stopped)+1, &ready, nil, nil, nil)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || ready.IsSet(stopped) {
			break
		}
		n, _ := unix.Read(k.fd, buf)
		if n <= 0 {
			break
		}
		line = append(line, buf[:n]...)
		if text, _, whole := strings.Cut(string(line), "\n"); whole {
			return strings.TrimSpace(text), true
		}
	}
	return "", false
}
