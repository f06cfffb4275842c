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
	socket  *websocket.Conn
	message io.Reader
	release func() bool
}

func newStream(valid context.Context, socket *websocket.Conn) *stream {
	socket.SetReadLimit(-1) // the reader of lines skips a message that is too large, and goes on
	return &stream{valid: valid, socket: socket, release: context.AfterFunc(valid, func() { _ = socket.CloseNow() })}
}

func (s *stream) Read(buffer []byte) (n int, err error) {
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
		if err := s.socket.Write(s.valid, websocket.MessageText, validText(bytes.TrimSuffix(line, []byte{'\n'}))); err != nil {
			return 0, err
		}
	}
	return len(lines), nil
}

func validText(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	return bytes.ToValidUTF8(text, []byte("\uFFFD"))
}

func (s *stream) Close() error {
	s.release()
	return s.socket.CloseNow()
}
