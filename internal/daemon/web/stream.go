package web

import (
	"bytes"
	"context"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/coder/websocket"
)

// stream shows a WebSocket's messages as lines, so that a connection's actor serves it like the unix socket.
type stream struct {
	// valid closes the socket when it ends.
	valid   context.Context
	end     context.CancelFunc
	socket  *websocket.Conn
	message io.Reader
	// pulse is nil unless the client has asked for one.
	pulse *pulse
}

func newStream(valid context.Context, socket *websocket.Conn, report func(any)) *stream {
	socket.SetReadLimit(-1) // the reader of lines skips a message that is too large, and goes on
	s := &stream{socket: socket}
	s.valid, s.end = context.WithCancel(valid)
	context.AfterFunc(s.valid, func() { _ = socket.CloseNow() })
	if socket.Subprotocol() == pulseProtocol {
		s.pulse = startPulse(s.valid, socket, s.end, report)
	}
	return s
}

func (s *stream) Read(buffer []byte) (int, error) {
	if s.pulse == nil {
		return s.read(buffer)
	}
	for {
		between := s.message == nil
		n, err := s.pulse.await(s.read, buffer)
		// An answer to a beat ends here: it is no request, and must not make the connection's actor pause this reader.
		if err != nil || !between || string(buffer[:n]) != "\n" {
			return n, err
		}
	}
}

func (s *stream) read(buffer []byte) (n int, err error) {
	if s.message == nil {
		if _, s.message, err = s.socket.Reader(s.valid); err != nil {
			return 0, err
		}
	}
	n, err = s.message.Read(buffer)
	// JSON takes CR exactly where it takes LF.
	for i, b := range buffer[:n] {
		if b == '\n' {
			buffer[i] = '\r'
		}
	}
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	if n == len(buffer) {
		s.message = bytes.NewReader(nil)
		return n, nil
	}
	s.message, buffer[n] = nil, '\n'
	return n + 1, nil
}

// Write takes whole lines.
func (s *stream) Write(lines []byte) (int, error) {
	for line := range bytes.Lines(lines) {
		// A browser drops the connection on text that is not UTF-8.
		if err := s.write(validText(line)); err != nil {
			return 0, err
		}
	}
	return len(lines), nil
}

func (s *stream) write(line []byte) error {
	if s.pulse != nil && len(line) > pieceBytes {
		return writePieces(s.valid, s.socket, line)
	}
	return s.socket.Write(s.valid, websocket.MessageText, bytes.TrimSuffix(line, []byte{'\n'}))
}

func validText(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	return bytes.ToValidUTF8(text, []byte("\uFFFD"))
}

func (s *stream) Close() error {
	defer s.end()
	return s.socket.CloseNow()
}
