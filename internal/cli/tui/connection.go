package tui

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// clientName is not that of a shell: what is typed here is the person's own, whatever it looks like.
const clientName = "acpmux-attach"

// unsent is a prompt that the daemon has not accepted yet.
type unsent struct {
	messages.Prompt
	// handed is set once the link has it, and sees it through.
	handed bool
	// seq is where its row would have come.
	seq int64
}

// connect follows the chat for as long as it takes, and never starts a daemon.
func (c *chat) connect() {
	c.link = follow.New(c.ctx, follow.Options{
		Dial: func(ctx context.Context, _ bool, onEvent func(messages.Event)) (*client.Client, error) {
			conn, err := c.Dial(ctx, clientName, onEvent)
			if err != nil {
				return nil, errors.Join(follow.ErrAway, err)
			}
			return conn, nil
		},
		OnEvent: c.event, Patience: follow.Forever,
	})
	c.link.Rows(c.SessionID, c.since, c.joined)
}

// since is where the rows that may have been missed begin. At the start, the newest will do.
func (c *chat) since() int64 {
	if c.detail.SessionID == "" {
		return 0
	}
	return c.rows.resumeAt()
}

func (c *chat) joined(page *messages.Transcript, err error) {
	c.online = err == nil
	switch refusal, refused := errors.AsType[*messages.Error](err); {
	case errors.Is(err, follow.ErrAway):
	case refused && refusal.Code == messages.CodeNotFound:
		c.leave(ErrDeleted)
	case err != nil:
		c.leave(err)
	default:
		if c.detail.SessionID == "" && page.HasOlder {
			c.rows.say("earlier rows: acpmux-actors show " + page.Session.Name)
			c.recallAsks(page)
		}
		c.learn(page.Session)
		c.rows.reload(page.Rows)
		c.deliver()
	}
}

func (c *chat) event(event messages.Event) {
	switch event := event.(type) {
	case *messages.RowsChanged:
		c.rows.remove(event.Removed)
		for _, row := range event.Rows {
			c.rows.put(row)
		}
		if event.DetailChanged || slices.ContainsFunc(event.Rows, workflowEnded) {
			c.refresh()
		}
	case *messages.PromptAccepted:
		c.arrived(event.PromptID)
	case *messages.ChatChanged:
		switch now := time.Now(); {
		case event.SessionID != c.SessionID:
		case event.Kind == "purged":
			c.leave(ErrDeleted)
		case cost(&event.Session) != cost(&c.detail.Summary), draw.Halt(&event.Session, now) != draw.Halt(&c.detail.Summary, now):
			c.refresh()
		}
	}
}

func workflowEnded(row messages.Row) bool {
	return row.Work != nil && row.Work.State != messages.WorkRunning
}

// request does not wait: then gets the outcome later, in the loop. Only a prompt waits for a daemon that is away.
func request[Result any](c *chat, req messages.Request, then func(*Result, error)) {
	if !c.online {
		then(nil, client.ErrClosed)
		return
	}
	follow.Ask(c.link, req, then)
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
		c.learn(*detail)
		if c.stale {
			c.refresh()
		}
	})
}

// deliver hands over what was typed, unless the chat is out of touch.
func (c *chat) deliver() {
	for _, prompt := range c.outbox {
		if prompt.handed || !c.online {
			continue
		}
		prompt.handed = true
		// Once it is accepted, the rows tell how it ends.
		c.link.Release(follow.Ask(c.link, prompt.Prompt, func(_ *messages.PromptResult, err error) {
			if c.arrived(prompt.Options.PromptID) && err != nil {
				c.giveBack(prompt.Blocks, prompt.seq)
				c.notice = "not sent: " + err.Error()
				if follow.Outage(err) == messages.OutageCutOff {
					c.doubted, c.notice = &prompt.Prompt, "it may have arrived, and runs once if you send it again as it is: "+err.Error()
				}
			}
		}))
	}
}

// arrived takes a prompt out of the outbox, and reports whether it was there.
func (c *chat) arrived(id string) bool {
	waiting := len(c.outbox)
	c.outbox = slices.DeleteFunc(c.outbox, func(p *unsent) bool { return p.Options.PromptID == id })
	return len(c.outbox) < waiting
}
