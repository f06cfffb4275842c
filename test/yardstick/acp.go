//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

type object = map[string]any

var errClosed = errors.New("connection closed")

// stallUntil (Unix nanoseconds) stops every reader, like a frozen client.
var stallUntil atomic.Int64

// eachLine calls f with each line of r. The line is only valid during the call.
func eachLine(r io.Reader, f func([]byte)) {
	in := bufio.NewReaderSize(r, 64<<10)
	var long []byte
	for {
		line, err := in.ReadSlice('\n')
		if until := stallUntil.Load(); until != 0 {
			time.Sleep(time.Until(time.Unix(0, until)))
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull) && len(long) < 1<<30:
			long = append(long, line...)
		case err != nil:
			return
		case long != nil:
			f(append(long, line...))
			long = nil
		default:
			f(line)
		}
	}
}

// writeLine sends v in a single Write, which pipes and sockets here keep whole.
func writeLine(w io.Writer, v any) error {
	b, err := json.Marshal(v)
	if err == nil {
		_, err = w.Write(append(b, '\n'))
	}
	return err
}

// acpHost is an ACP v1 client that keeps every chat on one connection.
type acpHost struct {
	conn     io.ReadWriteCloser
	cwd      string
	canClose bool
	lastID   atomic.Int64
	pending  sync.Map // request id, as JSON text -> chan acpMessage
	turns    sync.Map // session id -> *checker
	done     chan struct{}
}

type acpMessage struct {
	ID     json.RawMessage
	Method string
	Params struct {
		SessionID string
		Update    struct {
			SessionUpdate string
			Content       struct{ Text string }
		}
	}
	Result json.RawMessage
	Error  json.RawMessage
}

func openACP(ctx context.Context, conn io.ReadWriteCloser, cwd string) (host, error) {
	h := &acpHost{conn: conn, cwd: cwd, done: make(chan struct{})}
	go func() { eachLine(conn, h.receive); close(h.done) }()
	var reply struct {
		ProtocolVersion   int
		AgentCapabilities struct{ SessionCapabilities struct{ Close any } }
	}
	err := h.call(ctx, "initialize", object{"protocolVersion": 1, "clientCapabilities": object{},
		"clientInfo": object{"name": "yardstick", "version": "1"}}, &reply)
	if err == nil && reply.ProtocolVersion != 1 {
		err = fmt.Errorf("agent speaks ACP v%d", reply.ProtocolVersion)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	h.canClose = reply.AgentCapabilities.SessionCapabilities.Close != nil
	return h, nil
}

func (h *acpHost) receive(line []byte) {
	var m acpMessage
	_ = json.Unmarshal(line, &m) // fields of another shape stay empty
	switch {
	case m.Method == "":
		if reply, ok := h.pending.LoadAndDelete(string(m.ID)); ok {
			reply.(chan acpMessage) <- m
		}
	case m.ID != nil:
		refusal := object{"jsonrpc": "2.0", "id": m.ID,
			"error": object{"code": -32601, "message": "Method not found"}}
		go func() { _ = writeLine(h.conn, refusal) }()
	case m.Method == "session/update" && m.Params.Update.SessionUpdate == "agent_message_chunk":
		if c, _ := h.turns.Load(m.Params.SessionID); c != nil {
			c.(*checker).feed(m.Params.Update.Content.Text)
		}
	}
}

func (h *acpHost) call(ctx context.Context, method string, params, result any) error {
	id, reply := h.lastID.Add(1), make(chan acpMessage, 1)
	h.pending.Store(fmt.Sprint(id), reply)
	if err := writeLine(h.conn, object{"jsonrpc": "2.0", "id": id, "method": method, "params": params}); err != nil {
		return fmt.Errorf("%s: %w", method, err)
	}
	select {
	case <-ctx.Done():
		return fmt.Errorf("%s: no answer: %w", method, ctx.Err())
	case <-h.done:
		if len(reply) == 0 {
			return fmt.Errorf("%s: %w", method, errClosed)
		}
	case m := <-reply:
		reply <- m
	}
	m := <-reply
	if m.Result == nil {
		return fmt.Errorf("%s: %.300s", method, m.Error)
	}
	return json.Unmarshal(m.Result, result)
}

func (h *acpHost) newChat(ctx context.Context) (chat, error) {
	var session struct{ SessionID string }
	if err := h.call(ctx, "session/new", object{"cwd": h.cwd, "mcpServers": []any{}}, &session); err != nil {
		return nil, err
	}
	h.turns.Store(session.SessionID, nil)
	return func(ctx context.Context, c *checker) error {
		h.turns.Store(session.SessionID, c)
		var reply struct{ StopReason string }
		err := h.call(ctx, "session/prompt", object{"sessionId": session.SessionID,
			"prompt": []object{{"type": "text", "text": c.String()}}}, &reply)
		if err == nil && reply.StopReason != "end_turn" {
			err = fmt.Errorf("stop reason %q", reply.StopReason)
		}
		return err
	}, nil
}

// close ends the chats first, where it can, since a daemon outlives the connection.
func (h *acpHost) close() {
	defer h.conn.Close()
	if !h.canClose {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	context.AfterFunc(ctx, func() { h.conn.Close() })
	var wg sync.WaitGroup
	for id := range h.turns.Range {
		wg.Go(func() { ; _ = h.call(ctx, "session/close", object{"sessionId": id}, new(any)) })
	}
	wg.Wait()
}
