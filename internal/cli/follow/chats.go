package follow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

type state int

const (
	// due has to be joined. Its records are passed over meanwhile, since some before them may be missing.
	due state = iota
	joining
	level
)

// chat is one that the client follows.
type chat struct {
	id    string
	place wire.Place
	// placed is set once place has a Seq to go on from, and opening until the chat has been level.
	placed, opening bool
	state           state
	// tries counts the joins, so that the answer to an earlier one is known.
	tries int
	then  func(result any, err error)

	// Of rows: since is the seq that a join reads back to, and early the changes that came before its answer.
	since func() int64
	early []*messages.RowsChanged
}

// Records follows the records of the chat with this id. then is called each time the client has caught up, each time it
// falls out of touch, with an error that wraps [ErrAway], and with any other error once the chat is no longer followed.
func (c *Client) Records(attach messages.Attach, then func(*messages.Attached, error)) {
	ch := &chat{id: attach.SessionID, place: wire.Place{Attach: attach}}
	if attach.ReplayAfter != nil {
		ch.pass(*attach.ReplayAfter)
	}
	open(c, ch, then)
}

// Rows is like [Client.Records] for rows. Those cannot be replayed, so then gets them anew: the newest,
// and back to the seq that since gives unless that is 0.
func (c *Client) Rows(id string, since func() int64, then func(*messages.Transcript, error)) {
	c.rows(id, nil, since, then)
}

// Peek is [Client.Rows] with nobody looking until [Client.Look] says so: the chat stays unread, and its alerts are sent.
func (c *Client) Peek(id string, since func() int64, then func(*messages.Transcript, error)) {
	c.rows(id, new(false), since, then)
}

func (c *Client) rows(id string, visible *bool, since func() int64, then func(*messages.Transcript, error)) {
	if !c.hearsList { // only the list tells of a host that is lost
		c.HearList()
	}
	open(c, &chat{id: id, place: wire.Place{Rows: true, Attach: messages.Attach{Visible: visible}}, since: since}, then)
}

func open[Result any](c *Client, ch *chat, then func(*Result, error)) {
	ch.opening = true
	ch.then = func(result any, err error) {
		typed, _ := result.(*Result)
		then(typed, err)
	}
	c.chats[ch.id] = ch
	if c.conn != nil && !c.conn.broken {
		c.join(ch)
	}
	c.advance()
}

// Look says whether a person looks at a chat whose rows are followed, as one does at first. A change gets the rows anew.
func (c *Client) Look(id string, visible bool) {
	ch := c.chats[id]
	if ch == nil || visible == (ch.place.Attach.Visible == nil || *ch.place.Attach.Visible) {
		return
	}
	ch.place.Attach.Visible = &visible
	if ch.state != due && c.conn != nil && !c.conn.broken {
		ch.tries++
		c.join(ch)
	}
}

// Leave stops following a chat. It starts no daemon for that.
func (c *Client) Leave(id string) {
	delete(c.chats, id)
	if c.conn != nil || len(c.calls) > 0 {
		c.Tell(messages.Detach{SessionID: id})
	}
}

// Rejoin catches up with a chat anew, after the gap.
func (c *Client) Rejoin(id string, cause error) {
	if ch := c.chats[id]; ch != nil {
		c.rest()
		c.lose(ch, cause)
	}
}

func (ch *chat) pass(seq int64) { ch.place.Seq, ch.placed = max(ch.place.Seq, seq), true }

func (c *Client) lose(ch *chat, cause error) {
	if !ch.placed && !ch.place.Rows && !ch.opening { // a prompt is to attach it, and has not yet
		return
	}
	ch.state, ch.early = due, nil
	ch.tries++
	ch.then(nil, fmt.Errorf("%w: %w", ErrAway, cause))
}

func (c *Client) drop(ch *chat, err error) {
	delete(c.chats, ch.id)
	ch.then(nil, err)
}

func (c *Client) join(ch *chat) {
	ch.state = joining
	if ch.place.Rows {
		c.readRows(ch, messages.ReadTranscript{SessionID: ch.id, Follow: true, Visible: ch.place.Attach.Visible}, nil)
		return
	}
	var request messages.Request = ch.place.Attach
	if ch.placed {
		request = ch.place.Resume(ch.id)
	}
	attached := new(messages.Attached)
	c.step(ch, request, attached, func() {
		ch.pass(attached.LastSeq)
		ch.state, ch.opening = level, false
		ch.then(attached, nil)
	})
}

// step makes one request of a join, and goes on if it succeeds while that join still counts.
func (c *Client) step(ch *chat, request messages.Request, result any, next func()) {
	try := ch.tries
	c.request(request, result, func(err error) {
		switch {
		case c.chats[ch.id] != ch || ch.tries != try:
		case err == nil:
			next()
		case errors.Is(err, client.ErrClosed): // the end of the connection is about to be seen
		case Outage(err) != "" && (c.patient() || c.settling()):
			c.Rejoin(ch.id, err)
		default:
			c.drop(ch, err)
		}
	})
}

// readRows reads one page of a join. newest has the pages before it.
func (c *Client) readRows(ch *chat, request messages.ReadTranscript, newest *messages.Transcript) {
	page := new(messages.Transcript)
	c.step(ch, request, page, func() {
		if newest == nil {
			newest = page
		} else {
			newest.Rows, newest.HasOlder = slices.Concat(page.Rows, newest.Rows), page.HasOlder && len(page.Rows) > 0
		}
		if since := ch.since(); since > 0 && newest.HasOlder && len(newest.Rows) > 0 && newest.Rows[0].Seq > since {
			c.readRows(ch, messages.ReadTranscript{SessionID: ch.id, BeforeSeq: new(newest.Rows[0].Seq)}, newest)
			return
		}
		early := ch.early
		ch.state, ch.opening, ch.early = level, false, nil
		ch.then(newest, nil)
		for _, changed := range early {
			if changed.LastSeq > newest.LastSeq {
				c.options.OnEvent(changed)
			}
		}
	})
}

func (c *Client) hear(event messages.Event) {
	if c.list != nil {
		c.hearOfList(event)
	}
	if c.isNews(event) {
		c.options.OnEvent(event)
	}
}

// isNews keeps track of each chat's place, and reports whether the owner is to hear of an event now.
func (c *Client) isNews(event messages.Event) bool {
	switch e := event.(type) {
	case *messages.PromptAccepted:
		return c.accepted(e)
	case *messages.Record:
		if ch := c.chats[e.SessionID]; ch != nil && !ch.place.Rows {
			if ch.state == due || e.Seq <= ch.place.Seq {
				return false
			}
			ch.pass(e.Seq)
		}
	case *messages.RowsChanged:
		if ch := c.chats[e.SessionID]; ch != nil && ch.state != level {
			ch.early = append(ch.early, e)
			return false
		}
	case *messages.ChatChanged:
		if e.Kind == "purged" {
			delete(c.chats, e.SessionID)
		}
	case *messages.Lagged:
		c.rejoinRows(func(id string) bool { return e.SessionID == "" || e.SessionID == id }, errors.New("some rows were missed"))
	case *messages.FleetChanged:
		c.rejoinRows(func(id string) bool { return slices.Contains(e.Unreachable, fleet.HostOf(id)) }, errors.New("its host is unreachable"))
	}
	return true
}

func (c *Client) rejoinRows(concerned func(id string) bool, cause error) {
	for id, ch := range c.chats {
		if ch.place.Rows && concerned(id) {
			c.Rejoin(id, cause)
		}
	}
}
