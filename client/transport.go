package client

import (
	"bufio"
	"strconv"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxParams leaves room for the envelope within the daemon's limit.
const maxParams = 64<<20 - 256

// write numbers requests and sends them, so that a stalled daemon blocks no caller beyond its context.
func (c *Client) write() {
	var broken bool
	for id := uint64(1); ; id++ {
		var p *Pending
		select {
		case p = <-c.outbox:
		case <-c.open.Done():
			return
		}
		line := strconv.AppendUint([]byte(`{"jsonrpc":"2.0","id":`), id, 10)
		line = jsonx.AppendString(append(line, `,"method":`...), p.method)
		line = append(append(append(line, `,"params":`...), p.params...), "}\n"...)
		p.id, p.params = id, nil
		select {
		case c.sent <- p:
		case <-c.open.Done():
			p.settle(nil, ErrClosed)
			return
		}
		if !broken {
			_, err := c.conn.Write(line)
			broken = err != nil
		}
		// The connection stays open for reading: the daemon's last replies may still be in it.
		if broken {
			c.deliver(wire.Frame{ID: id})
		}
	}
}

// match owns the requests that wait for a reply, and settles each exactly once.
func (c *Client) match() {
	waiting := map[uint64]*Pending{}
	for {
		select {
		case p := <-c.sent:
			waiting[p.id] = p
		case reply := <-c.replies:
			p := waiting[reply.ID]
			delete(waiting, reply.ID)
			switch {
			case p == nil:
			case reply.Error != nil:
				p.settle(nil, reply.Error)
			case reply.Result == nil:
				p.settle(nil, ErrClosed)
			default:
				p.settle(reply.Result, nil)
			}
		case <-c.open.Done():
			for _, p := range waiting {
				p.settle(nil, ErrClosed)
			}
			return
		}
	}
}

func (c *Client) read(onEvent func(messages.Event)) {
	defer close(c.done)
	defer func() { _ = c.Close() }()
	in := bufio.NewReaderSize(c.conn, 64<<10)
	for c.open.Err() == nil {
		line, err := in.ReadBytes('\n')
		if err != nil {
			return
		}
		var f wire.Frame
		switch {
		case jsonx.Unmarshal(line, &f) != nil: // a blank line, or nothing we asked for
		case f.Method == "":
			c.deliver(f)
		case onEvent != nil:
			if event := wire.DecodeEvent(f.Method, f.Params); event != nil {
				onEvent(event)
			}
		}
	}
}

func (c *Client) deliver(reply wire.Frame) {
	select {
	case c.replies <- reply:
	case <-c.open.Done():
	}
}
