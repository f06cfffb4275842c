// Package client talks to an acpmux-actors daemon.
//
// Calls block, take a context, and may be made from any goroutine. A refusal or
// failure reported by the daemon is a [*messages.Error]. Giving up on a call does
// not undo it: a prompt runs on until it is cancelled with [Client.Cancel].
package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// ErrClosed means that the connection ended before the reply came, so the request may
// or may not have taken effect. A prompt is safe to send again under the same prompt id.
var ErrClosed = errors.New("the connection to the daemon is closed")

// Options describe a client. The zero value is valid.
type Options struct {
	// Name and Version identify the client. Name is logged with its prompts.
	Name, Version string
	Credentials   messages.Credentials
	// OnEvent gets every event in order, each before any reply that the daemon sent after it.
	// Nothing is read while it runs, so it must not wait for a reply on the same client.
	OnEvent func(messages.Event)
}

// Client is one connection to a daemon.
type Client struct {
	conn io.ReadWriteCloser
	info messages.Initialized

	outbox  chan *Pending   // callers to the writer
	sent    chan *Pending   // the writer to the matcher
	replies chan wire.Frame // the reader to the matcher

	open context.Context // ends with the connection
	end  context.CancelFunc
	done chan struct{}
}

// DefaultSocket is where the daemon of this environment listens:
// $ACPMUX_SOCKET, or the socket of $ACPMUX_HOME or of the default home.
func DefaultSocket() (string, error) {
	_, socket, err := home.Resolve(os.Getenv)
	return socket, err
}

// Dial connects to a daemon's unix socket. It does not start a daemon.
// The context bounds the connecting only.
func Dial(ctx context.Context, socket string, options Options) (*Client, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, err
	}
	return New(ctx, conn, options)
}

// New speaks to a daemon over conn, which it owns from now on, even if it fails.
// The context bounds the handshake only.
func New(ctx context.Context, conn io.ReadWriteCloser, options Options) (*Client, error) {
	c := &Client{
		conn:    conn,
		outbox:  make(chan *Pending),
		sent:    make(chan *Pending),
		replies: make(chan wire.Frame),
		done:    make(chan struct{}),
	}
	c.open, c.end = context.WithCancel(context.Background())
	go c.write()
	go c.match()
	go c.read(options.OnEvent)

	hello := messages.Initialize{
		ProtocolVersion: 1,
		ClientInfo:      messages.Implementation{Name: options.Name, Version: options.Version},
		Credentials:     options.Credentials,
	}
	if err := c.Call(ctx, hello, &c.info); err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

// Info is what the daemon said about itself when the connection opened.
func (c *Client) Info() messages.Initialized { return c.info }

// Done is closed when the connection has ended and OnEvent has returned for the last time.
func (c *Client) Done() <-chan struct{} { return c.done }

// Close ends the connection, and fails waiting calls with [ErrClosed].
// Chats go on, unless they are ephemeral. Closing again does nothing.
func (c *Client) Close() error {
	if c.open.Err() != nil {
		return nil
	}
	c.end()
	if err := c.conn.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// Call sends a request and decodes its result into result, which may be nil.
func (c *Client) Call(ctx context.Context, req messages.Request, result any) error {
	pending, err := c.Start(ctx, req)
	if err != nil {
		return err
	}
	return pending.Wait(ctx, result)
}

func call[Result any](ctx context.Context, c *Client, req messages.Request) (*Result, error) {
	result := new(Result)
	if err := c.Call(ctx, req, result); err != nil {
		return nil, err
	}
	return result, nil
}

// Start sends a request without waiting for its reply. Requests go out in the order of the calls.
func (c *Client) Start(ctx context.Context, req messages.Request) (*Pending, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	params, err := jsonx.Marshal(req)
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", req.Method(), err)
	}
	// The daemon skips such a line unread, so its error could not name the request.
	if len(params) > maxParams {
		return nil, &messages.Error{
			Code:    messages.CodeRefused,
			Message: fmt.Sprintf("the request is %d bytes, and a message is at most 64 MiB", len(params)),
			Data:    jsonx.Object{"reason": "message.too_large"},
		}
	}
	pending := &Pending{method: req.Method(), params: params, done: make(chan struct{})}
	select {
	case c.outbox <- pending:
		return pending, nil
	case <-c.open.Done():
		return nil, ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Pending is a request on its way.
type Pending struct {
	id     uint64
	method string
	params []byte

	done   chan struct{}
	result jsonx.Raw
	err    error
}

// Done is closed when [Pending.Wait] would return at once.
func (p *Pending) Done() <-chan struct{} { return p.done }

// Wait decodes the request's result into result, which may be nil. It may be called again.
func (p *Pending) Wait(ctx context.Context, result any) error {
	select {
	case <-p.done:
	case <-ctx.Done():
		select {
		case <-p.done:
		default:
			return ctx.Err()
		}
	}
	if p.err != nil || result == nil {
		return p.err
	}
	if err := jsonx.Unmarshal(p.result, result); err != nil {
		return fmt.Errorf("decode the result of %s: %w", p.method, err)
	}
	return nil
}

func (p *Pending) settle(result jsonx.Raw, err error) {
	p.result, p.err = result, err
	close(p.done)
}
