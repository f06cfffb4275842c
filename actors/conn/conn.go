// Package conn is the actor that owns one client's connection, and the supervisor of all of them.
//
// It reads requests, passes them to the router or to a chat, and writes answers
// and records in the order of the chat's log. A client that reads slowly never
// holds up a chat: it falls behind, and catches up from the log.
package conn

import (
	"io"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/google/uuid"

	"github.com/acpmux-actors/acpmux-actors/actors/relay"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/outlet"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rights"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// Bounds on what a client has not read yet, in bytes.
const (
	// Past liveBacklog, no more records are encoded. Clients share a record, but each has its own copy once it is encoded.
	liveBacklog = 32 << 10
	// Past maxBacklog, which requests under way count against too, no more of them are taken up, and changes of the list are merged.
	maxBacklog = 8 << 20
)

const (
	// linger is how long a client that has ended its input may wait for its answers.
	linger = time.Minute
	// proofTime is how long a page has to show that it is the app.
	proofTime = 10 * time.Second
)

type (
	lingerOver struct{}
	proofOver  struct{}
)

// gathered comes after the records that were in the mailbox when it was sent.
type gathered struct{ mail.Quiet }

type conn struct {
	setup  *mail.Setup
	roster *mail.Roster
	stream io.ReadWriteCloser
	ctx    actor.Context
	lane   *supervision.Lane
	timers supervision.Timers
	out    *outlet.Outlet
	reader *reader

	id, label string
	origin    rights.Origin
	// provesApp is set while the connection can still become the app.
	provesApp func(token string) bool
	// callerID is the chat that the client runs in, if it said so.
	callerID string
	// from is set for a client of another host.
	from  *mail.Relayed
	spoke bool

	requests supervision.Pending[*request]
	// inbox keeps requests in the order they came while the first waits for the router.
	inbox []*request
	// owed is what the requests under way count against the budget, and unwritten the answers that wait for room.
	owed      int
	unwritten []*mail.Answer
	// renaming is a request that holds up the inbox, since the next one may use the new name.
	renaming uint64
	links    map[string]*link
	// relays stand for the client on other hosts, and uncredited are those that wait for it to read.
	relays     map[string]*actor.PID
	uncredited []*actor.PID
	// attachedAfar holds the other hosts' chats that the client is attached to.
	attachedAfar map[string]bool
	// recentBytes is the sum over the links, and hasRead says that a slow write has ended since those were last reviewed.
	recentBytes int
	hasRead     bool
	// fetches counts the goroutines that read the disk, and unstarted are the reads that wait for a turn.
	fetches   int
	unstarted []func()
	completer completer
	comparer  comparer
	// stalled are the links that wait for the client to read, in the order of their turns.
	stalled   []*link
	gathering bool
	// slow is what the supervisor was last told.
	slow bool

	// These say which lists the client has subscribed to.
	hearsChats, hearsWorkflows bool
	// missed are the newest notices that came while the client was not reading.
	missed map[mail.Topic][]byte
	alerts alerts
	// ended is set once no more requests will come, and closing once no more answers matter.
	ended, closing bool
}

func newConn(setup *mail.Setup, roster *mail.Roster, accept *mail.Accept, lane *supervision.Lane) *conn {
	id := uuid.NewString()
	label := id
	if accept.Relayed != nil {
		label = labelOfRelayed(accept.Relayed, id)
	}
	return &conn{
		from: accept.Relayed, relays: map[string]*actor.PID{}, attachedAfar: map[string]bool{},
		setup: setup, roster: roster, lane: lane, stream: accept.Stream, id: id, label: label, origin: accept.Origin, provesApp: accept.ProvesApp,
		links: map[string]*link{}, missed: map[mail.Topic][]byte{},
	}
}

func (c *conn) Receive(ctx actor.Context) {
	c.ctx = ctx
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		report := supervision.Mailer(ctx)
		c.out, c.reader = outlet.New(c.stream, report), startReader(c.stream, report)
		if c.provesApp != nil {
			c.timers.Set(ctx, proofOver{}, proofTime)
		}
	case *input:
		c.input(msg)
	case *mail.Records:
		c.records(msg)
		if !c.gathering { // records that wait behind these share their write
			c.gathering = true
			ctx.Send(ctx.Self(), gathered{})
		}
		return
	case gathered:
		c.gathering = false
	case *mail.Answer:
		c.answered(msg)
	case *mail.Awake:
		c.awake(msg)
	case *mail.Purged:
		c.purged(msg.ID)
	case *mail.Notice:
		c.notice(msg)
	case *mail.Alerted:
		c.alerted(msg.Alerts)
	case *relay.Output:
		c.relayed(msg)
	case *mail.Subscribed:
		c.subscribed(msg)
	case *folderChecked:
		c.folderChecked(msg)
	case *fetched:
		c.fetched(msg)
	case *completion:
		c.completed(msg)
	case *comparison:
		c.compared(msg)
	case rechecked:
		c.endRecheck(msg)
	case *outlet.Flushed:
		c.out.Done(msg)
		c.hasRead = true
	case *mail.Roster:
		c.meet(msg)
	case *supervision.Down:
		c.chatDown(msg.Who)
		c.relayDown(msg.Who)
	case *supervision.Timeout:
		c.timeout(msg)
	case *mail.Prepare: // what it was sent before this has been written
		ctx.Send(msg.From, &mail.Prepared{By: ctx.Self()})
	case *mail.Drain:
		c.drain()
	case *actor.Stopping:
		c.timers.Stop()
		_ = c.stream.Close()
		c.reader.stop()
		c.comparer.stop()
		return
	default:
		return
	}
	c.flush()
}

func (c *conn) timeout(msg *supervision.Timeout) {
	if !c.timers.Due(msg) {
		return
	}
	switch key := msg.Key.(type) {
	case *link:
		c.wake(key)
	case rowsDue:
		c.advance(key.link)
	case recentDue:
		c.reviewRecent()
	case rechecked:
		c.endRecheck(key)
	case gatherOver:
		c.stopGathering(uint64(key))
	case namesStale:
		c.completer.names = nil
	case proofOver:
		c.provesApp = nil
	case lingerOver:
		c.ctx.Stop(c.ctx.Self())
	}
}

// flush writes what has gathered, and goes on with whatever waited for room.
func (c *conn) flush() {
	c.out.Flush()
	for c.takeUp() {
		c.out.Flush()
	}
	for len(c.stalled) > 0 && c.out.Backlog() < liveBacklog {
		l := c.stalled[0]
		c.stalled[0], c.stalled, l.stalled = nil, c.stalled[1:], false
		c.advance(l)
		c.dispatch()
		c.out.Flush()
	}
	if len(c.missed) > 0 && c.out.Backlog() < liveBacklog {
		for _, line := range c.missed {
			c.out.Buffer = append(c.out.Buffer, line...)
		}
		clear(c.missed)
		c.out.Flush()
	}
	c.writeAlerts()
	c.startFetches()
	c.startCompletion()
	c.startComparisons()
	c.creditRelays()
	if c.out.Backlog() < maxBacklog && len(c.inbox) == 0 {
		c.reader.resume()
	}
	c.reportPace()
	if c.finished() {
		c.ctx.Stop(c.ctx.Self())
	}
}

// finished reports whether the connection has nothing left to do. Requests that came take effect, even if their client has gone.
func (c *conn) finished() bool {
	if !c.ended && !c.closing {
		return false
	}
	if c.requests.Len() == 0 && c.out.Backlog() == 0 {
		return true
	}
	for _, r := range c.requests.All() {
		if !r.sent && r.Method != wire.MethodOf(messages.Land{}) { // a land ends with its connection, also on another host
			return false
		}
	}
	return c.out.Err() != nil || (c.ended && !c.out.Listening())
}

// drain answers what is still open, now that the chats have stopped.
func (c *conn) drain() {
	c.closing = true
	c.comparer.stop()
	for _, answer := range c.unwritten {
		c.take(answer)
	}
	c.unwritten = nil
	for _, r := range c.requests.All() {
		if r.link == nil || !r.answered {
			c.finish(r, nil, rpcerr.Closed())
		}
	}
	c.inbox = nil
}

// meet repeats what a standing actor has lost by being replaced.
func (c *conn) meet(roster *mail.Roster) {
	before := c.roster
	c.roster = roster
	tellChildren(c.ctx, roster)
	for _, r := range c.requests.All() {
		if r.asking != nil && !r.askee(before).Equal(r.askee(roster)) {
			c.ask(r, r.asking)
		}
		if r.block != nil && !before.Router.Equal(roster.Router) {
			c.ctx.Send(roster.Router, r.block)
		}
	}
	resubscribe := &mail.Call{From: c.ctx.Self(), Request: &mail.Resubscribe{}, Relayed: c.from != nil}
	if c.hearsChats && !before.Router.Equal(roster.Router) {
		c.ctx.Send(roster.Router, resubscribe)
	}
	if c.hearsWorkflows && !before.Workflows.Equal(roster.Workflows) {
		c.ctx.Send(roster.Workflows, resubscribe)
	}
	if !before.Notifier.Equal(roster.Notifier) {
		c.watchAlertsAgain()
	}
	if !before.Sessions.Equal(roster.Sessions) {
		for _, l := range c.links {
			if l.pid == nil {
				c.wake(l)
			}
		}
	}
}

func (c *conn) subscribed(news *mail.Subscribed) {
	if news.Workflows {
		c.hearsWorkflows = news.On
	} else {
		c.hearsChats = news.On
	}
}

func (c *conn) notice(notice *mail.Notice) {
	switch l := c.links[notice.Topic.Chat]; {
	case notice.Topic.Permission && (l != nil && l.view != nil || c.attachedAfar[notice.Topic.Chat]):
	case c.out.Backlog() >= maxBacklog || len(c.missed) > 0:
		c.missed[notice.Topic] = notice.Line
	default:
		c.out.Buffer = append(c.out.Buffer, notice.Line...)
	}
}

func (c *conn) note(method string, params any) {
	c.out.Buffer = wire.AppendNote(c.out.Buffer, method, params)
}
