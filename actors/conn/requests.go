package conn

import (
	"cmp"

	"github.com/asynkron/protoactor-go/actor"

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
	// size is that of its line, and owes what it now counts against the budget.
	size, owes int
	// block is what the router has been told that its caller waits for.
	block *mail.Block
	// asking is what the router or the index has been asked for it, until the answer comes.
	asking   any
	resolved *mail.Resolved
	// confined is the folder that it names, once that has been checked against the client's rights.
	confined       string
	checkingFolder bool
	reading        reading
	gathering      *gathering
	// call is what its chat is asked, over link.
	call any
	link *link
	// sent is set once the request takes effect without the connection, and answered once the chat has answered.
	sent, answered bool
	// then takes the answer to a request that the connection has made in the client's name.
	then func(result any, err *messages.Error)
}

func (c *conn) input(in *input) {
	c.reader.paused = true
	for _, r := range in.requests {
		if r.Request == nil && r.Err == nil {
			continue
		}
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
		if _, wait := c.requests.Get(c.renaming); wait || !c.hasRoom() {
			return
		}
		if r.Method != nil {
			r.Err = cmp.Or(r.Method.MayCall(c.origin), r.Err)
		}
		if r.Err == nil {
			r.Err = r.Method.MayAsk(c.origin, r.Request)
		}
		if r.Err == nil && c.out.Err() != nil && r.OnlyReads() && r.then == nil { // the client has gone, and may have left thousands
			r.Err = rpcerr.Closed()
		}
		if r.Err == nil && !c.resolve(r) {
			return
		}
		c.inbox = c.inbox[1:]
		if r.Err != nil {
			c.finish(r, nil, r.Err)
		} else {
			c.route(r)
		}
		c.spoke = true
	}
	c.inbox = nil
}

func (c *conn) route(r *request) {
	if r.Method.Renames {
		c.renaming = r.token
	}
	if killsTree(r) {
		c.killTree(r)
		return
	}
	if r.resolved != nil && r.resolved.Host != "" {
		c.blockOn(r, r.resolved.Host)
		c.forward(r)
		return
	}
	c.charge(r)
	switch r.Method.Route {
	case wire.ToConnection:
		c.serve(r)
	case wire.ToRoot, wire.ToRouter, wire.ToWorkflows, wire.ToFleet, wire.ToLedger, wire.ToNotifier, wire.ToSearcher:
		r.sent = true
		c.ask(r, r.question())
		if r.Method.Fleet.Merge != nil {
			c.gather(r)
		}
	case wire.ToNewChat:
		c.toNewChat(r)
	case wire.ToParent, wire.ToChat:
		c.placeMove(r)
		c.askChat(r, r.resolved.ID, cmp.Or(r.Method.StandsFor, r.Request))
	case wire.ToLog:
		c.read(r)
	default:
		c.finish(r, nil, rpcerr.Unrouted("connection", r.Request))
	}
}

// resolve reports whether all is known that the request's chat will need. If not, the router is asked.
func (c *conn) resolve(r *request) bool {
	if r.resolved != nil || r.asking != nil {
		return r.asking == nil && !r.checkingFolder
	}
	question := mail.Resolve{Ref: r.Ref, CallerID: c.callerID, Host: r.Method.Fleet.HostOf(r.Request), Hosts: r.Method.Fleet.Merge != nil || killsTree(r)}
	// After a start the router answers only once the chats are awake, and so have given the index their workflows.
	if route := r.Method.Route; !route.NamesChat() && route != wire.ToNewChat && route != wire.ToWorkflows && question.Host == "" && !question.Hosts {
		return true
	}
	_, question.Folders = c.folderToCheck(r)
	_, namesChats := r.Request.(*messages.ListConversations)
	question.Rows = r.Method.Route == wire.ToSearcher || namesChats
	_, question.Sharers = r.Request.(*messages.Land)
	question.Helpers = r.Method.HeedsHelpers
	if request, ok := r.Request.(*messages.NewChat); ok && request.Options.Adopt != nil {
		question.AgentSessionID = request.Options.Adopt.AgentSessionID
	}
	// The usual request is for a chat that the connection holds, and needs nothing else.
	prompt, _ := r.Request.(*messages.Prompt)
	needsList := r.Method.ShowsSenders || r.Method.NamesSender && (transcript.FromShell(c.label) || prompt != nil && prompt.Options.Provenance != nil)
	if c.links[r.Ref] != nil && c.callerID == "" && !needsList && !r.Method.NeedsConflicts() && !question.Folders && !question.Sharers && !question.Helpers && !question.Hosts {
		r.resolved = &mail.Resolved{ID: r.Ref}
		return true
	}
	c.ask(r, &question)
	return false
}

// question is what its standing actor is asked.
func (r *request) question() any {
	if search, ok := r.Request.(*messages.Search); ok {
		return &mail.Search{Search: search, Chats: r.resolved.Rows}
	}
	return r.Request
}

func (c *conn) ask(r *request, question any) {
	r.asking = question
	c.ctx.Send(r.askee(c.roster), &mail.Call{From: c.ctx.Self(), Token: r.token, Request: question, Caller: chat.Caller{Chat: c.callerInShort()}, Relayed: c.from != nil})
}

// askee is the standing actor that answers the request, or the router, which resolves all others.
func (r *request) askee(roster *mail.Roster) *actor.PID {
	if _, resolving := r.asking.(*mail.Resolve); resolving {
		return roster.Router
	}
	switch r.Method.Route {
	case wire.ToRoot:
		return roster.Root
	case wire.ToWorkflows:
		return roster.Workflows
	case wire.ToFleet:
		return roster.Fleet
	case wire.ToLedger:
		return roster.Ledger
	case wire.ToNotifier:
		return roster.Notifier
	case wire.ToSearcher:
		return roster.Searcher
	default:
		return roster.Router
	}
}

func (c *conn) callOf(r *request) *mail.Call {
	caller := chat.Caller{Label: c.label, Chat: r.resolved.Caller, WebRights: c.origin < rights.App, Listed: r.resolved.Chats, NoPlace: r.resolved.NoPlace}
	caller.BusySharer, caller.BusyHelper = r.resolved.BusySharer, r.resolved.BusyHelper
	if c.from != nil {
		caller.Chat = c.from.Caller
	}
	return &mail.Call{From: c.ctx.Self(), Token: r.token, Request: r.call, Caller: caller}
}

func (c *conn) answered(answer *mail.Answer) {
	r, ok := c.requests.Get(answer.Token)
	if past, subscribed := answer.Result.(messages.Alerts); subscribed {
		c.alertsAnswered(r, past)
	}
	switch {
	case !ok, r.answered: // a chat and the router may both have ended it
	case r.link != nil:
		c.chatAnswered(r, c.flagged(r, answer))
	case answer.Interim:
		c.discharge(r)
	default:
		c.unwritten = append(c.unwritten, answer)
	}
}

// take acts on the answer of a standing actor.
func (c *conn) take(answer *mail.Answer) {
	r, ok := c.requests.Get(answer.Token)
	if !ok || r.asking == nil || r.resolved != nil && isResolved(answer) { // both a router and its replacement have answered
		return
	}
	r.asking = nil
	switch resolved, ok := answer.Result.(*mail.Resolved); {
	case ok:
		r.resolved, r.Err = resolved, answer.Err
		if killsTree(r) && isGone(r.Err) { // its helpers may be left
			r.Err = nil
		}
		if cwd, must := c.folderToCheck(r); must && r.Err == nil && resolved.Host == "" {
			c.checkFolder(r, cwd)
		}
	case r.gathering != nil:
		c.ownPart(r, answer.Result, answer.Err)
	default:
		c.finish(r, answer.Result, answer.Err)
	}
}

func isResolved(answer *mail.Answer) bool {
	_, is := answer.Result.(*mail.Resolved)
	return is
}

// finish writes a request's one reply.
func (c *conn) finish(r *request, result any, err *messages.Error) {
	if !c.close(r.token) {
		return
	}
	if r.then != nil {
		r.then(result, err)
	}
	if r.ID == nil || c.out.Err() != nil {
		return
	}
	if err == nil {
		result = r.Method.Redact(c.origin, result)
	}
	c.out.Buffer = wire.AppendReply(c.out.Buffer, r.ID, result, err)
}
