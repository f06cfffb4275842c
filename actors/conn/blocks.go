package conn

import (
	"cmp"

	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// callerInShort names the chat that the client runs in, if any. Only its id can be relied on.
func (c *conn) callerInShort() *messages.Summary {
	switch {
	case c.from != nil:
		return c.from.Caller
	case c.callerID != "":
		return &messages.Summary{SessionID: c.callerID}
	}
	return nil
}

// blockOn tells the router which chats a request from inside a chat waits for, here or on another host.
func (c *conn) blockOn(r *request, host string) {
	caller := c.callerInShort()
	if caller == nil {
		return
	}
	block := &mail.Block{From: c.ctx.Self(), Token: r.token, Caller: caller.SessionID, Elsewhere: host != ""}
	var refs []string
	switch request := r.Request.(type) {
	case *messages.Prompt:
		refs = []string{cmp.Or(r.resolved.ID, request.SessionID)}
	case *messages.Wait:
		refs, block.All = request.Sessions, request.All
	}
	for _, ref := range refs {
		// A program that an agent has left running may well prompt its own chat.
		if id := cmp.Or(r.resolved.Chats[ref], ref); id != block.Caller {
			block.On = append(block.On, id)
		}
	}
	if block.On != nil {
		r.block = block
		c.ctx.Send(c.roster.Router, block)
	}
}
