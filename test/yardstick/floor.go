//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"sync"
)

// claudeArgs are the flags a host passes to drive Claude Code over stream-json.
var claudeArgs = []string{"--print", "--verbose", "--input-format", "stream-json", "--output-format", "stream-json",
	"--include-partial-messages", "--replay-user-messages"}

// floorHost speaks stream-json itself, on one connection per chat.
type floorHost struct {
	connect func() (io.ReadWriteCloser, error)
	conns   sync.Map
}

// openFloor opens a first chat, the nearest thing to an initialize answer.
func openFloor(ctx context.Context, connect func() (io.ReadWriteCloser, error)) (host, error) {
	h := &floorHost{connect: connect}
	if _, err := h.newChat(ctx); err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}

func (h *floorHost) newChat(ctx context.Context) (chat, error) {
	conn, err := h.connect()
	if err != nil {
		return nil, err
	}
	answers := make(chan struct{}, 1)
	go func() {
		defer close(answers)
		eachLine(conn, func(line []byte) {
			var m struct {
				Type  string
				Event struct{ Delta struct{ Text string } }
			}
			_ = json.Unmarshal(line, &m)
			if m.Type == "control_response" || m.Type == "result" {
				answers <- struct{}{}
			} else if c, _ := h.conns.Load(conn); c != nil && m.Event.Delta.Text != "" {
				c.(*checker).feed(m.Event.Delta.Text)
			}
		})
	}()
	ask := func(ctx context.Context, message object) error {
		if err := writeLine(conn, message); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case _, ok := <-answers:
			if !ok {
				return errClosed
			}
			return nil
		}
	}
	h.conns.Store(conn, nil)
	err = ask(ctx, object{"type": "control_request", "request_id": "1", "request": object{"subtype": "initialize"}})
	return func(ctx context.Context, c *checker) error {
		h.conns.Store(conn, c)
		return ask(ctx, object{"type": "user", "uuid": newUUID(), "parent_tool_use_id": nil,
			"message": object{"role": "user", "content": c.String()}})
	}, err
}

func (h *floorHost) close() {
	for conn := range h.conns.Range {
		conn.(io.Closer).Close()
	}
}

// serveRelay is the least a daemon can do: for each connection it starts a
// stand-in and copies bytes both ways, with plain reads and writes.
func serveRelay(args []string) error {
	if len(args) != 2 {
		return errors.New("usage: yardstick serve-relay SOCKET CLAUDE")
	}
	listener, err := net.Listen("unix", args[0])
	for err == nil {
		var conn net.Conn
		if conn, err = listener.Accept(); err == nil {
			go relay(conn, append([]string{args[1]}, claudeArgs...))
		}
	}
	return err
}

func relay(conn net.Conn, argv []string) {
	defer conn.Close()
	child, err := spawn(argv, nil)
	if err != nil {
		return
	}
	plain := struct{ io.ReadWriter }{conn} // hides the splice shortcut, which a logging daemon cannot take
	go func() { _, _ = io.Copy(child, plain); child.Close() }()
	_, _ = io.Copy(plain, child)
}
