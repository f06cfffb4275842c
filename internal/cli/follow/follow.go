// Package follow is the client that outlasts its connections. It dials again, follows each chat on from the last
// record that it heard, and sends again what is safe to repeat, a prompt under its own id.
//
// It has no lock and no loop. One goroutine owns it: that makes every call, and runs what comes from [Client.Work],
// which is where all callbacks happen. An owner that stalls therefore stops the reading of the daemon.
package follow

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// gap is the pause before the next try.
	gap = 250 * time.Millisecond
	// settleTime is what a daemon that has replaced ours gets to reach the other hosts again.
	settleTime = 10 * time.Second
)

// Forever is a Patience that does not end. It also keeps a prompt whose host is unreachable from the first try.
const Forever = time.Duration(math.MaxInt64)

// ErrAway is wrapped by an error that the client is waiting out.
var ErrAway = errors.New("away for now")

// Options say how to reach the daemon, and how hard to try.
type Options struct {
	// Dial connects. needed says that a request waits for it, which fails with Dial's error unless that wraps [ErrAway].
	Dial func(ctx context.Context, needed bool, onEvent func(messages.Event)) (*client.Client, error)
	// OnEvent gets each record of a followed chat once and in order, and all other events.
	OnEvent func(messages.Event)
	// OnLoss, unless nil, is called when a connection has ended, and with it any subscription that the owner made.
	OnLoss func()
	// Patience is how long a request is sent again while the daemon answers it with an outage. With none,
	// an outage is the answer, except from a daemon that has just replaced ours, and a lost connection is dialled again only once.
	Patience time.Duration
	// Eager also repeats a request that is only [wire.Harmless], whose answer may then say that it came too late.
	Eager bool
}

// Client is a connection to the daemon, and the ones after it.
type Client struct {
	options Options
	ctx     context.Context //nolint:containedctx // it is the client's life
	end     context.CancelFunc
	work    chan func()

	conn *connection // nil while there is none
	// resting is set during the gap before the next try.
	dialing, resting bool
	dialedAt         time.Time
	// instance is the daemon of the last connection, and replacedAt when that was found to be another.
	instance   string
	replacedAt time.Time

	// calls have no answer yet, and are in the order made.
	calls     []*Call
	chats     map[string]*chat
	hearsList bool
	list      *list // nil unless it is followed
}

// New makes a client, which dials once it has something to do.
func New(ctx context.Context, options Options) *Client {
	c := &Client{options: options, work: make(chan func()), chats: map[string]*chat{}}
	c.ctx, c.end = context.WithCancel(ctx)
	return c
}

// Work gives what the owner must run. An answer comes only after the events that the daemon sent before it.
func (c *Client) Work() <-chan func() { return c.work }

// Close ends the client. No callback follows.
func (c *Client) Close() {
	c.end()
	if c.conn != nil {
		_ = c.conn.Close()
	}
}

// post hands work to the owner, from another goroutine.
func (c *Client) post(work func()) {
	select {
	case c.work <- work:
	case <-c.ctx.Done():
	}
}

func (c *Client) patient() bool { return c.options.Patience > 0 }

// settling reports whether even a client without patience waits out an outage.
func (c *Client) settling() bool { return time.Since(c.replacedAt) < settleTime }

// rest puts off the next try.
func (c *Client) rest() {
	if c.resting {
		return
	}
	c.resting = true
	time.AfterFunc(gap, func() {
		c.post(func() {
			c.resting = false
			c.advance()
		})
	})
}

// advance does all that can be done now. Chats are joined first, so that no answer overtakes what was missed.
func (c *Client) advance() {
	switch {
	case c.conn == nil:
		c.dial()
		return
	case c.conn.broken:
		return
	}
	if c.list != nil && c.list.state == due && !c.resting {
		c.readList()
	}
	for _, ch := range c.chats {
		if ch.state == due && !c.resting {
			c.join(ch)
		}
	}
	heldUp := map[string]bool{} // a chat's requests keep their order
	for _, call := range c.calls {
		if call.sent {
			continue
		}
		ref := wire.RefOf(call.attempt.Request)
		if c.resting && (!call.outageAt.IsZero() || heldUp[ref]) {
			heldUp[ref] = true
			continue
		}
		if ch := c.chats[ref]; ch != nil && ch.state == due {
			c.join(ch)
		}
		c.send(call)
	}
}
