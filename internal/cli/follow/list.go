package follow

import (
	"errors"
	"fmt"
	"slices"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// list is the whole list of chats, if the client follows it.
type list struct {
	state state
	// tries counts the readings, so that a page of an earlier one is known.
	tries int
	// changed has the latest change of each chat since the reading began, which outranks its pages.
	changed map[string]*messages.ChatChanged
	then    func(*messages.ChatList, error)
}

// Chats follows the list of chats, archived ones too. then gets all of it anew whenever changes may have been missed,
// and an error that wraps [ErrAway] whenever the client falls out of touch. In between, each change is an event.
func (c *Client) Chats(then func(*messages.ChatList, error)) {
	c.list, c.hearsList = &list{then: then}, true
	c.advance()
}

// HearList subscribes to the changes of the list of chats, on this connection and the ones after it.
func (c *Client) HearList() {
	c.hearsList = true
	if c.conn != nil {
		c.subscribe()
	}
}

func (c *Client) subscribe() { c.request(messages.WatchChats{Limit: 1}, nil, func(error) {}) }

func (c *Client) readList() {
	l := c.list
	l.state, l.changed = joining, map[string]*messages.ChatChanged{}
	l.tries++
	c.readListFrom("", nil)
}

func (c *Client) readListFrom(cursor string, chats []messages.Summary) {
	l, try, page := c.list, c.list.tries, new(messages.ChatList)
	c.request(messages.WatchChats{Cursor: cursor}, page, func(err error) {
		switch {
		case l.tries != try, errors.Is(err, client.ErrClosed): // the end of the connection is about to be seen
		case err != nil:
			c.rest()
			l.lose(err)
		case page.NextCursor != nil:
			c.readListFrom(*page.NextCursor, append(chats, page.Sessions...))
		default:
			page.Sessions = l.withChanges(append(chats, page.Sessions...))
			l.state, l.changed = level, nil
			l.then(page, nil)
		}
	})
}

func (l *list) withChanges(chats []messages.Summary) []messages.Summary {
	chats = slices.DeleteFunc(chats, func(chat messages.Summary) bool { return l.changed[chat.SessionID] != nil })
	for _, change := range l.changed {
		if change.Kind != "purged" {
			chats = append(chats, change.Session)
		}
	}
	return chats
}

func (l *list) lose(cause error) {
	l.state, l.changed = due, nil
	l.tries++
	l.then(nil, fmt.Errorf("%w: %w", ErrAway, cause))
}

// hearOfList keeps a followed list whole.
func (c *Client) hearOfList(event messages.Event) {
	switch e := event.(type) {
	case *messages.ChatChanged:
		if c.list.state == joining {
			c.list.changed[e.SessionID] = e
		}
	case *messages.FleetChanged:
		c.list.state = due
		c.list.tries++
		c.advance()
	}
}
