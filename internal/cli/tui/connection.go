package tui

import (
	"errors"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	// clientName is not that of a shell: what is typed here is the person's own, whatever it looks like.
	clientName = "acpmux-attach"
	redialGap  = 200 * time.Millisecond
)

// connect runs in a goroutine of its own, for the life of one connection. It reads the newest
// rows, and older ones back to the seq since unless that is 0. It never starts a daemon.
func (c *chat) connect(since int64) {
	for c.ctx.Err() == nil {
		conn, err := c.Dial(c.ctx, clientName, func(event messages.Event) { c.post(func() { c.event(event) }) })
		if err == nil {
			var page *messages.Transcript
			if page, err = c.load(conn, since); err == nil {
				c.post(func() { c.connected(conn, page) })
				select {
				case <-conn.Done():
				case <-c.ctx.Done():
				}
				_ = conn.Close()
				c.post(c.disconnected)
				return
			}
			_ = conn.Close()
			<-conn.Done()
		}
		switch refusal, refused := errors.AsType[*messages.Error](err); {
		case refused && refusal.Code == messages.CodeNotFound:
			c.leave(ErrDeleted)
		case refused && !mayPass(err):
			c.leave(err)
		}
		c.post(func() { c.early = nil })
		select {
		case <-time.After(redialGap):
		case <-c.ctx.Done():
		}
	}
}

// mayPass reports whether an error only says that the daemon, or the chat's host, went away.
func mayPass(err error) bool {
	refusal, ok := errors.AsType[*messages.Error](err)
	return ok && slices.Contains([]string{"daemon_closed", "fleet.unreachable", "fleet.link_lost"}, refusal.Reason()) || errors.Is(err, client.ErrClosed)
}

func (c *chat) load(conn *client.Client, since int64) (*messages.Transcript, error) {
	// Only the list tells of a chat's deletion.
	if _, err := conn.WatchChats(c.ctx, messages.WatchChats{Limit: 1}); err != nil {
		return nil, err
	}
	page, err := conn.ReadTranscript(c.ctx, messages.ReadTranscript{SessionID: c.SessionID, Follow: true})
	for err == nil && since > 0 && page.HasOlder && len(page.Rows) > 0 && page.Rows[0].Seq > since {
		var older *messages.Transcript
		if older, err = conn.ReadTranscript(c.ctx, messages.ReadTranscript{SessionID: c.SessionID, BeforeSeq: &page.Rows[0].Seq}); err == nil {
			page.Rows, page.HasOlder = slices.Concat(older.Rows, page.Rows), older.HasOlder && len(older.Rows) > 0
		}
	}
	return page, err
}

func (c *chat) connected(conn *client.Client, page *messages.Transcript) {
	if c.detail.SessionID == "" && page.HasOlder {
		c.rows.say("earlier rows: acpmux-actors show " + page.Session.Name)
	}
	c.client, c.detail = conn, page.Session
	c.rows.reload(page.Rows)
	for _, event := range c.early {
		c.event(event)
	}
	c.early = nil
	for _, prompt := range slices.Clone(c.outbox) {
		prompt.Options.Resend = true
		c.deliver(prompt)
	}
}

func (c *chat) disconnected() {
	c.client = nil
	go c.connect(c.rows.resumeAt())
}

func (c *chat) event(event messages.Event) {
	if c.client == nil {
		c.early = append(c.early, event)
		return
	}
	switch event := event.(type) {
	case *messages.RowsChanged:
		c.rows.remove(event.Removed)
		for _, row := range event.Rows {
			c.rows.put(row)
		}
		if event.DetailChanged {
			c.refresh()
		}
	case *messages.PromptAccepted:
		c.arrived(event.PromptID)
	case *messages.ChatChanged:
		if event.SessionID == c.SessionID && event.Kind == "purged" {
			c.leave(ErrDeleted)
		}
	case *messages.FleetChanged:
		if slices.Contains(event.Unreachable, fleet.HostOf(c.SessionID)) {
			_ = c.client.Close() // so that the person sees it, and what they type waits
		}
	case *messages.Lagged:
		_ = c.client.Close() // the next connection reads what was missed
	}
}

func (c *chat) refresh() {
	if c.stale = c.refreshing; c.stale {
		return
	}
	c.refreshing = true
	request(c, messages.GetInfo{SessionID: c.SessionID}, func(detail *messages.Detail, err error) {
		c.refreshing = false
		if err != nil {
			return
		}
		c.detail = *detail
		if c.stale {
			c.refresh()
		}
	})
}

// deliver sends a prompt of the outbox. If the daemon goes first, the next connection repeats it under the same id.
func (c *chat) deliver(prompt messages.Prompt) {
	request(c, prompt, func(_ *messages.PromptResult, err error) {
		// Once it was accepted, the rows tell how it ended.
		if !mayPass(err) && c.arrived(prompt.Options.PromptID) && err != nil {
			c.giveBack(prompt.Blocks)
			c.notice = "not sent: " + err.Error()
		}
	})
}

// arrived takes a prompt out of the outbox, and reports whether it was there.
func (c *chat) arrived(id string) bool {
	waiting := len(c.outbox)
	c.outbox = slices.DeleteFunc(c.outbox, func(p messages.Prompt) bool { return p.Options.PromptID == id })
	return len(c.outbox) < waiting
}
