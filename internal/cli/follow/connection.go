package follow

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// connection is one of the client's connections.
type connection struct {
	*client.Client
	// started is closed once the latest request is on its way.
	started chan struct{}
	// open counts the requests whose outcome the owner has yet to see.
	open int
	// broken takes no more requests, and ended has had its last event.
	broken, ended bool
}

// Connect dials at once and waits for the outcome, for an owner that has to know. It returns that first connection.
func (c *Client) Connect(ctx context.Context) (*client.Client, error) {
	conn, err := c.options.Dial(ctx, true, c.onEvent)
	if err == nil {
		c.connected(conn)
	}
	return conn, err
}

func (c *Client) onEvent(event messages.Event) { c.post(func() { c.hear(event) }) }

func (c *Client) dial() {
	needed := len(c.calls) > 0
	for _, ch := range c.chats {
		needed = needed || ch.opening
	}
	if c.dialing || c.resting || !needed && len(c.chats) == 0 && c.list == nil {
		return
	}
	c.dialing = true
	go func() {
		conn, err := c.options.Dial(c.ctx, needed, c.onEvent)
		c.post(func() { c.dialed(conn, needed, err) })
		if err == nil && c.ctx.Err() != nil { // the owner may never have got it
			_ = conn.Close()
		}
	}()
}

func (c *Client) dialed(conn *client.Client, needed bool, err error) {
	again := time.Since(c.dialedAt) < time.Second
	c.dialing, c.dialedAt = false, time.Now()
	switch {
	case err == nil && again && !c.patient() && conn.Info().Daemon.Instance == c.instance:
		// No restart explains it, and a request that kills its connection would go round for ever.
		_ = conn.Close()
		c.giveUp(client.ErrClosed)
	case err == nil:
		c.connected(conn)
	case !c.patient():
		c.giveUp(client.ErrClosed)
	default:
		c.rest()
		if needed && !errors.Is(err, ErrAway) {
			c.giveUp(err)
		}
	}
}

// giveUp fails all that waits for a connection. A patient client goes on following the chats that it has opened.
func (c *Client) giveUp(err error) {
	calls := c.calls
	c.calls = nil
	for _, ch := range slices.Collect(maps.Values(c.chats)) {
		if ch.opening || !c.patient() {
			c.drop(ch, err)
		}
	}
	for _, call := range calls {
		call.then(call.newResult(), err)
	}
}

func (c *Client) connected(opened *client.Client) {
	conn := &connection{Client: opened, started: make(chan struct{})}
	close(conn.started)
	instance := opened.Info().Daemon.Instance
	if c.instance != "" && c.instance != instance {
		c.replacedAt = time.Now()
	}
	c.conn, c.instance = conn, instance
	go func() {
		defer context.AfterFunc(c.ctx, func() { _ = conn.Close() })()
		<-conn.Done()
		c.post(func() {
			conn.broken, conn.ended = true, true
			c.retire(conn)
		})
	}()
	if c.hearsList {
		c.subscribe()
	}
	c.advance()
}

// retire goes on without a connection, once every answer that came over it has been seen.
func (c *Client) retire(conn *connection) {
	if !conn.ended || conn.open > 0 {
		return
	}
	c.conn = nil
	if c.patient() && time.Since(c.dialedAt) < gap {
		c.rest()
	}
	if c.options.OnLoss != nil {
		c.options.OnLoss()
	}
	if c.list != nil {
		c.list.lose(client.ErrClosed)
	}
	for _, ch := range slices.Collect(maps.Values(c.chats)) {
		c.lose(ch, client.ErrClosed)
	}
	c.advance()
}

// request sends after those before it, and never blocks: the daemon may not read until the owner does.
func (c *Client) request(request messages.Request, result any, then func(error)) {
	conn := c.conn
	before, started := conn.started, make(chan struct{})
	conn.started = started
	conn.open++
	go func() {
		<-before
		pending, err := conn.Start(c.ctx, request)
		close(started)
		if err == nil {
			err = pending.Wait(c.ctx, result)
		}
		c.post(func() {
			conn.open--
			conn.broken = conn.broken || errors.Is(err, client.ErrClosed)
			then(err)
			c.retire(conn)
		})
	}()
}

// Outage is what the daemon says of an error, as [messages.Error.Outage] does. A lost connection cuts off its requests too.
func Outage(err error) string {
	if refusal, ok := errors.AsType[*messages.Error](err); ok {
		return refusal.Outage()
	}
	if errors.Is(err, client.ErrClosed) {
		return messages.OutageCutOff
	}
	return ""
}
