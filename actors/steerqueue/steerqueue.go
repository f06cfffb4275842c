// Package steerqueue is the actor that knows which of a chat's steers are unread, and answers requests to take one back.
//
// Only the agent's own queue can decide a race between reading and withdrawing.
// This actor hears each steer's fate in the agent's order, once it is on disk.
package steerqueue

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/chat"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// patience is how long a withdraw waits for the agent.
const patience = 5 * time.Second

// News tells of a new steer, or of what became of one.
type News struct {
	mail.Quiet
	agent.SteerFate
}

// Withdraw is the request to take a steer back. Its response is one [Verdict].
type Withdraw struct {
	mail.Quiet
	Ticket   chat.Ticket
	PromptID string
}

// Verdict answers a [Withdraw]. Pending means that the agent has not decided yet.
type Verdict struct {
	mail.Quiet
	Ticket             chat.Ticket
	PromptID           string
	Withdrawn, Pending bool
}

// AskAgent tells the parent to pass a withdraw on to the agent.
type AskAgent struct {
	mail.Quiet
	PromptID string
}

// Props makes the actor, with the steers that are unread already.
func Props(setup *mail.Setup, unread []string) *actor.Props {
	return setup.Props(messages.RoleSteerQueue, func() actor.Actor { return newQueue(unread) })
}

func newQueue(unread []string) *queue {
	q := &queue{unread: map[string]*steer{}}
	for _, id := range unread {
		q.unread[id] = &steer{}
	}
	return q
}

type queue struct {
	unread map[string]*steer
	timers supervision.Timers
}

type steer struct {
	// asked is set while the agent owes an answer, which may outlast the requests.
	asked    bool
	requests supervision.Pending[request]
}

type request struct {
	from   *actor.PID
	ticket chat.Ticket
}

// deadline is the key of a request's timer.
type deadline struct {
	promptID string
	request  uint64
}

func (q *queue) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *News:
		q.learn(ctx, msg.SteerFate)
	case *Withdraw:
		q.withdraw(ctx, msg)
	case *supervision.Timeout:
		key, _ := msg.Key.(deadline)
		if q.timers.Due(msg) {
			q.respond(ctx, key, Verdict{Pending: true})
		}
	case *actor.Stopping:
		q.timers.Stop()
	}
}

func (q *queue) withdraw(ctx actor.Context, w *Withdraw) {
	s := q.unread[w.PromptID]
	if s == nil {
		ctx.Respond(&Verdict{Ticket: w.Ticket, PromptID: w.PromptID})
		return
	}
	q.timers.Set(ctx, deadline{w.PromptID, s.requests.Add(request{ctx.Sender(), w.Ticket})}, patience)
	if !s.asked {
		s.asked = true
		ctx.Request(ctx.Parent(), &AskAgent{PromptID: w.PromptID})
	}
}

func (q *queue) learn(ctx actor.Context, news agent.SteerFate) {
	s := q.unread[news.PromptID]
	if s == nil && news.Fate == chat.Unread {
		q.unread[news.PromptID] = &steer{}
	}
	if s == nil || news.Fate == chat.Unread {
		return
	}
	withdrawn := news.Fate == agent.Withdrawn
	for id := range s.requests.All() {
		q.respond(ctx, deadline{news.PromptID, id}, Verdict{Withdrawn: withdrawn})
		withdrawn = false // only one client gets the prompt back
	}
	s.asked = false
	if news.Fate != agent.Kept {
		delete(q.unread, news.PromptID)
	}
}

func (q *queue) respond(ctx actor.Context, to deadline, verdict Verdict) {
	q.timers.Clear(to)
	if r, ok := q.unread[to.promptID].requests.Take(to.request); ok {
		verdict.Ticket, verdict.PromptID = r.ticket, to.promptID
		ctx.Send(r.from, &verdict)
	}
}
