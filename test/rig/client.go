package rig

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/internal/journal"
)

// Client is a connection that keeps every event. Its own methods fail the test rather than return an error.
type Client struct {
	*client.Client
	rig    *Rig
	events journal.Journal[messages.Event]
}

// Dial connects as the person.
func (r *Rig) Dial() *Client {
	r.t.Helper()
	return r.DialAs(nil)
}

// DialAs connects with a chat's caller token.
func (r *Rig) DialAs(caller *messages.CallerSession) *Client {
	r.t.Helper()
	c := &Client{rig: r}
	c.Client = r.DialWith(client.Options{
		Name: "test", Credentials: messages.Credentials{CallerSession: caller},
		OnEvent: func(event messages.Event) { c.events.Add(event) },
	})
	return c
}

// DialWith connects a plain client, for a test that handles events itself.
func (r *Rig) DialWith(options client.Options) *client.Client {
	r.t.Helper()
	c, err := client.Dial(r.Context(), r.Socket, options)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = c.Close() })
	return c
}

// Ask makes a request that must succeed, and returns its result.
func Ask[T any](c *Client, req messages.Request) T {
	c.rig.t.Helper()
	var result T
	require.NoError(c.rig.t, c.Call(c.rig.Context(), req, &result), req.Method())
	return result
}

// Do makes a request that must succeed.
func (c *Client) Do(req messages.Request) {
	c.rig.t.Helper()
	require.NoError(c.rig.t, c.Call(c.rig.Context(), req, nil), req.Method())
}

// Refused makes a request that the daemon must refuse.
func (c *Client) Refused(req messages.Request) *messages.Error {
	c.rig.t.Helper()
	var refusal *messages.Error
	require.ErrorAs(c.rig.t, c.Call(c.rig.Context(), req, nil), &refusal, req.Method())
	return refusal
}

// Events returns the events of one type that have come so far.
func Events[E messages.Event](c *Client) []E {
	var events []E
	for _, event := range c.events.All() {
		if e, ok := event.(E); ok {
			events = append(events, e)
		}
	}
	return events
}

// Await returns the first event that matches, past or future. It shows match each event once.
func Await[E messages.Event](c *Client, match func(E) bool) E {
	c.rig.t.Helper()
	event, ok := c.events.Await(c.rig.Context(), func(event messages.Event) bool {
		e, ok := event.(E)
		return ok && match(e)
	})
	if !ok {
		c.rig.t.Fatalf("the awaited %T never came; the last records were:\n%s", *new(E), c.lastRecords())
	}
	return event.(E)
}

func (c *Client) lastRecords() string {
	var text strings.Builder
	records := Events[*messages.Record](c)
	for _, r := range records[max(0, len(records)-25):] {
		fmt.Fprintf(&text, "%d %s %.300s\n", r.Seq, r.Kind, r.Msg)
	}
	return text.String()
}
