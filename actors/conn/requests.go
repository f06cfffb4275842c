package conn

import (
	"cmp"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// maxOpen is the number of unanswered requests that one connection may have.
const maxOpen = 10_000

// request is one of the client's requests, until it is answered.
type request struct {
	wire.Incoming
	token uint64
	// asking is what the router or the index has been asked for it, until the answer comes.
	asking   any
	resolved *mail.Resolved
	// call is what its chat is asked, over link.
	call any
	link *link
	// sent is set once the request takes effect without the connection, and answered once the chat has answered.
	sent, answered bool
}

func (c *conn) input(in *input) {
	c.reader.paused = true
	for _, incoming := range in.requests {
		if incoming.Request == nil && incoming.Err == nil {
			continue
		}
		r := &request{Incoming: incoming}
		r.token = c.requests.Add(r)
		if c.requests.Len() > maxOpen {
			r.Err = rpcerr.Refused("too_many_requests", "%d requests wait for their answers on this connection, which is the limit", maxOpen)
		} else if c.closing {
			r.Err = rpcerr.Closed()
		}
		c.inbox = append(c.inbox, r)
	}
	if in.last {
		c.ended = true
		c.timers.Set(c.ctx, lingerOver{}, linger)
	}
}

// dispatch passes on requests in the order they came.
func (c *conn) dispatch() {
	for len(c.inbox) > 0 {
		r := c.inbox[0]
		if _, wait := c.requests.Get(c.renaming); wait {
			return
		}
		if r.Method != "" {
			r.Err = cmp.Or(c.origin.MayCall(r.Method), r.Err, c.origin.MayAsk(r.Request))
		}
		if r.Err == nil && !c.resolve(r) {
			return
		}
		c.inbox = c.inbox[1:]
		switch {
		case r.Err != nil:
			c.finish(r, nil, r.Err)
		case r.Route == wire.ToConnection:
			c.finish(r, c.serve(r.Request), nil)
		case r.resolved != nil && r.resolved.Host != "":
			c.forward(r)
		case r.Route == wire.ToRouter, r.Route == wire.ToWorkflows, r.Route == wire.ToFleet:
			r.sent = true
			c.ask(r, r.Request)
		case r.Route == wire.ToNewChat:
			c.newChat(r)
		default:
			c.askChat(r, r.resolved.ID, forChat(r.Request))
		}
		if _, ok := r.Request.(*messages.Rename); ok {
			c.renaming = r.token
		}
		c.spoke = true
	}
	c.inbox = nil
}

// resolve reports whether all is known that the request's chat will need. If not, the router is asked.
func (c *conn) resolve(r *request) bool {
	host := hostOf(r)
	if r.resolved != nil || (r.Route != wire.ToChat && r.Route != wire.ToNewChat && host == "") {
		return true
	}
	if r.asking != nil {
		return false
	}
	question := mail.Resolve{Ref: r.Ref, CallerID: c.callerID, Host: host}
	// The usual request is for a chat that the connection holds, and needs nothing else.
	known := c.callerID == "" && c.links[r.Ref] != nil
	switch request := r.Request.(type) {
	case *messages.NewChat:
		if c.origin < rights.App {
			question.Confine = &request.Cwd
		}
		if adopt := request.Options.Adopt; adopt != nil {
			question.AgentSessionID = adopt.AgentSessionID
		}
	case *messages.Fork:
		known = false
		if c.origin < rights.App && request.Cwd != "" {
			question.Confine = &request.Cwd
		}
	case *messages.Prompt, *messages.EditQueue:
		known = known && !transcript.FromShell(c.label)
	case *messages.ReadTranscript, *messages.Find:
		known = false
	}
	if known {
		r.resolved = &mail.Resolved{ID: r.Ref}
	} else {
		c.ask(r, &question)
	}
	return known
}

// newChat picks the chat's id. An adopted conversation always gets the same one, so that two adoptions meet in one actor.
func (c *conn) newChat(r *request) {
	id := uuid.NewString()
	if request, ok := r.Request.(*messages.NewChat); ok {
		if adopt := request.Options.Adopt; adopt != nil {
			id = cmp.Or(r.resolved.ID, uuid.NewSHA1(uuid.NameSpaceURL, []byte("acpmux:adopt:"+adopt.AgentSessionID)).String())
		}
		if c.origin < rights.App {
			request.Cwd, request.Options.Policy = r.resolved.Cwd, cmp.Or(request.Options.Policy, messages.PolicyAsk)
		}
	}
	c.askChat(r, id, r.Request)
}

// forChat turns ACP's ways to end a chat into ours.
func forChat(request messages.Request) any {
	switch request.(type) {
	case *wire.Close:
		return &messages.Kill{}
	case *wire.Delete:
		return &messages.Kill{Purge: true}
	}
	return request
}

func (c *conn) ask(r *request, question any) {
	r.asking = question
	c.ctx.Send(r.askee(c.roster), &mail.Call{From: c.ctx.Self(), Token: r.token, Request: question, Relayed: c.from != nil})
}

func (r *request) askee(roster *mail.Roster) *actor.PID {
	switch r.Route {
	case wire.ToWorkflows:
		return roster.Workflows
	case wire.ToFleet:
		return roster.Fleet
	}
	return roster.Router
}

func (c *conn) callOf(r *request) *mail.Call {
	caller := chat.Caller{Label: c.label, Chat: r.resolved.Caller, Listed: r.resolved.Chats}
	if c.from != nil {
		caller.Chat = c.from.Caller
	}
	return &mail.Call{From: c.ctx.Self(), Token: r.token, Request: r.call, Caller: caller}
}

func (c *conn) answered(answer *mail.Answer) {
	r, ok := c.requests.Get(answer.Token)
	if !ok {
		return
	}
	if r.link != nil {
		c.chatAnswered(r, answer)
		return
	}
	if r.asking == nil { // both a router and its replacement have answered
		return
	}
	r.asking = nil
	if resolved, ok := answer.Result.(*mail.Resolved); ok {
		r.resolved, r.Err = resolved, answer.Err
		return
	}
	c.finish(r, answer.Result, answer.Err)
	switch request := r.Request.(type) {
	case *messages.WatchChats:
		if answer.Err == nil {
			c.hearsChats = request.Enabled == nil || *request.Enabled
		}
	case *messages.ListWorkflows:
		c.hearsWorkflows = c.hearsWorkflows || request.Subscribe
	case *messages.Shutdown:
		c.ctx.Send(c.roster.Root, &mail.Drain{})
	}
}

// finish writes a request's one reply.
func (c *conn) finish(r *request, result any, err *messages.Error) {
	if _, open := c.requests.Take(r.token); open && r.ID != nil {
		c.out.Buffer = wire.AppendReply(c.out.Buffer, r.ID, c.origin.Redact(result), err)
	}
}
