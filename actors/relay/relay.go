// Package relay is the actor that stands for one client on one other host.
//
// It passes the client's requests through a tunnel, and what comes back to the
// client's connection, with the host's name put before each chat's. When the
// tunnel breaks it opens another, follows each chat on from the last record that
// it passed, and sends again what is safe to repeat.
package relay

import (
	"bytes"
	"net"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/pipe"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

const (
	redial = 250 * time.Millisecond
	// patience is how long a prompt that may have arrived waits for its host to come back.
	patience = 2 * time.Minute
)

type (
	redialDue    struct{}
	patienceOver struct{}
)

// Forward is a client's request, in the other host's terms.
type Forward struct {
	mail.Quiet
	Token uint64
	// ID is the client's, or nil for a notification.
	ID      jsonx.Raw
	Request messages.Request
	// Part hands the result to the parent, in place of a reply to the client.
	Part bool
}

// Part is a host's share of an answer. Result is nil if it has given none, and Err then says why.
type Part struct {
	Token  uint64
	Host   string
	Result any
	Err    *messages.Error
}

// Output is for the client. The parent sends a [mail.Credit] when it has room for more.
type Output struct {
	mail.Quiet
	From  *actor.PID
	Lines []byte
	// Accepted are prompts that go on without the client, and Answered the requests that are over.
	Accepted, Answered []uint64
	// Attached holds the chats that the client has been attached to, or is no longer, and Purged those that are gone.
	Attached map[string]bool
	Purged   []string
	Parts    []Part
}

// Props makes the actor. It reports to its parent, and needs [mail.Roster] first.
func Props(setup *mail.Setup, view fleet.View, client mail.Relayed) *actor.Props {
	return setup.Props(messages.RoleRelay, func() actor.Actor { return &relay{view: view, client: client, followed: map[string]*wire.Place{}} })
}

type relay struct {
	view   fleet.View
	client mail.Relayed
	roster *mail.Roster
	ctx    actor.Context
	timers supervision.Timers

	// end is the tunnel, and dialed its other end.
	end    *pipe.End
	dialed net.Conn
	// host is nil until the tunnel is open. Nothing is written before.
	host *mail.Dialed

	calls supervision.Pending[*call]
	// followed holds the chats that the client is attached to, by their ids on the host.
	followed map[string]*wire.Place
	out      Output
	// uncredited counts the outputs that the parent has no room after. The tunnel is not read meanwhile.
	uncredited int
}

// call is a request that has no reply yet. Token, ID and Part are as in [Forward], and one of the relay's own has none.
type call struct {
	wire.Attempt
	Token uint64
	ID    jsonx.Raw
	Part  bool
}

func (r *relay) Receive(ctx actor.Context) {
	r.ctx = ctx
	switch msg := ctx.Message().(type) {
	case *mail.Roster:
		before := r.roster
		r.roster = msg
		if before != nil && r.end != nil && !before.Fleet.Equal(msg.Fleet) {
			r.broken()
		}
	case *Forward:
		r.forward(msg)
	case *pipe.Event:
		if msg.End == r.end {
			r.piped(msg)
		}
	case *mail.Credit:
		r.uncredited--
	case *mail.Dialed:
		if msg.Stream == r.dialed {
			r.opened(msg)
		}
	case *mail.DialFailed:
		if msg.Stream == r.dialed {
			r.refused(msg.Err)
		}
	case *supervision.Timeout:
		r.timeout(msg)
	case *actor.Stopping:
		r.timers.Stop()
		r.end.Close()
		return
	default:
		return
	}
	if out := r.out; len(out.Lines)+len(out.Answered)+len(out.Accepted)+len(out.Attached)+len(out.Parts) > 0 {
		out.From, r.out = ctx.Self(), Output{}
		ctx.Send(ctx.Parent(), &out)
		r.uncredited++
	}
	if r.end != nil && r.uncredited == 0 {
		r.end.More()
	}
}

func (r *relay) timeout(timeout *supervision.Timeout) {
	if !r.timers.Due(timeout) {
		return
	}
	if timeout.Key == (redialDue{}) {
		r.connect()
		return
	}
	for id, c := range r.calls.All() {
		r.fail(id, c, rpcerr.LinkLost(r.view.From))
	}
}

func (r *relay) forward(forward *Forward) {
	c := &call{Attempt: wire.NewAttempt(forward.Request), Token: forward.Token, ID: forward.ID, Part: forward.Part}
	id := r.calls.Add(c)
	if r.end == nil {
		r.connect()
	} else if r.host != nil {
		r.write(id, c)
	}
}

func (r *relay) connect() {
	r.timers.Clear(redialDue{})
	r.end, r.dialed = pipe.Lines(supervision.Mailer(r.ctx), wire.MaxIn)
	r.ctx.Send(r.roster.Fleet, &mail.Dial{From: r.ctx.Self(), Host: r.view.From, Client: r.client, Stream: r.dialed})
}

func (r *relay) opened(host *mail.Dialed) {
	r.host = host
	// The chats are followed again first, so that no reply overtakes the records that were missed.
	for id, place := range r.followed {
		c := &call{Attempt: wire.NewAttempt(place.Resume(id))}
		r.write(r.calls.Add(c), c)
	}
	for id, c := range r.calls.All() {
		if c.Token != 0 {
			r.write(id, c)
		}
	}
}

func (r *relay) write(id uint64, c *call) {
	if option := wire.Beyond(r.host.Level, c.Request); option != "" {
		r.fail(id, c, rpcerr.Refused("fleet.version", "the host %s runs an older release, which would ignore %s: upgrade it", r.view.From, option))
		return
	}
	r.end.Buffer, _ = wire.AppendRequest(r.end.Buffer, id, c.Request) // it was decoded from JSON
	r.end.Flush()
}

func (r *relay) piped(event *pipe.Event) {
	r.end.Take(event)
	for line := range bytes.Lines(event.Data) {
		// A tunnel can break in the middle of a line.
		if frame := wire.DecodeFrame(line); frame != nil && r.end != nil {
			r.timers.Clear(patienceOver{})
			r.read(frame, line)
		}
	}
	if event.Last && r.end != nil {
		r.broken()
	}
}

// refused fails everything but a prompt that may have arrived, which waits for an outage to pass.
func (r *relay) refused(err *messages.Error) {
	for id, c := range r.calls.All() {
		if c.Prompt() == nil || !c.Exposed {
			r.fail(id, c, err)
		} else if err.Outage() == "" {
			r.fail(id, c, rpcerr.LinkLost(r.view.From))
		}
	}
	if err.Code == messages.CodeNotFound { // the host is no member any more
		for id := range r.followed {
			r.purged(id)
		}
	}
	r.retry()
}

func (r *relay) broken() {
	for id, c := range r.calls.All() {
		if c.CutOff() != wire.Safe || c.Token == 0 {
			r.fail(id, c, rpcerr.LinkLost(r.view.From))
		}
	}
	r.retry()
}

func (r *relay) retry() {
	r.end.Close()
	r.end, r.dialed, r.host = nil, nil, nil
	if r.calls.Len()+len(r.followed) > 0 {
		r.timers.Set(r.ctx, redialDue{}, redial)
	}
	if r.calls.Len() > 0 && !r.timers.Running(patienceOver{}) {
		r.timers.Set(r.ctx, patienceOver{}, patience)
	}
}

func (r *relay) fail(id uint64, c *call, err *messages.Error) {
	if prompt := c.Prompt(); prompt != nil {
		err = rpcerr.With(err, jsonx.Object{"promptId": prompt.Options.PromptID})
	}
	r.finish(id, c, nil, err)
}

func (r *relay) finish(id uint64, c *call, result any, err *messages.Error) {
	r.calls.Take(id)
	if c.Part {
		r.out.Parts = append(r.out.Parts, Part{c.Token, r.view.From, result, err})
	} else if c.Token != 0 {
		r.out.Answered = append(r.out.Answered, c.Token)
	}
	if c.ID != nil {
		r.out.Lines = wire.AppendReply(r.out.Lines, c.ID, result, err)
	}
}
