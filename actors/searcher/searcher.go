// Package searcher is the actor that gives turns to the searches of this host's chats: one at a time, on a goroutine.
//
// All that lasts is in the chats' caches, and connections ask a new searcher again, so it can be replaced under a search.
package searcher

import (
	"context"
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/search"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// maxSearches bounds those that wait for their answers.
const maxSearches = 128

// Props makes the actor.
func Props(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RoleSearcher, func() actor.Actor { return &searcher{setup: setup, rest: search.Rest(setup.Store)} })
}

type searcher struct {
	setup  *mail.Setup
	ctx    actor.Context
	timers supervision.Timers
	// jobs are in the order of their turns. rest has one when there are none, and takes in what left has not read.
	jobs []*job
	rest *search.Search
	left []*search.Search
	// running is the search that has its turn, and belongs to that goroutine. stop cuts the turn short.
	running *search.Search
	stop    context.CancelFunc
}

// job is a search that somebody waits for, and the key of the timer that ends their patience.
type job struct {
	*search.Search
	call   *mail.Call
	typing bool
}

type turnOver struct{ mail.Quiet }

func (s *searcher) Receive(ctx actor.Context) {
	s.ctx = ctx
	switch msg := ctx.Message().(type) {
	case *mail.Call:
		s.serve(msg)
	case *turnOver:
		s.turnOver()
	case *supervision.Timeout:
		s.timers.Due(msg)
	case *supervision.Down:
		s.end(func(j *job) bool { return j.call.From.Equal(msg.Who) })
	case *actor.Stopping:
		s.timers.Stop()
		if s.running != nil {
			s.stop()
		}
		return
	default:
		return
	}
	s.end(s.answerIfReady)
	s.giveTurn()
}

func (s *searcher) serve(call *mail.Call) {
	request, ok := call.Request.(*mail.Search)
	if !ok {
		s.refuse(call, rpcerr.Unrouted("searcher", call.Request))
		return
	}
	s.end(func(j *job) bool {
		superseded := request.Typing && j.typing && j.call.From.Equal(call.From)
		if superseded {
			s.refuse(j.call, rpcerr.Refused(messages.SearchSuperseded, "a later search has taken this one's place"))
		}
		return superseded
	})
	if len(s.jobs) >= maxSearches {
		s.refuse(call, rpcerr.Refused("search.busy", "%d searches are under way, which is the limit", maxSearches))
		return
	}
	j := &job{Search: search.New(s.setup.Store, request.Search, request.Chats), call: call, typing: request.Typing}
	s.jobs = append(s.jobs, j)
	s.ctx.Watch(call.From)
	if wait := wire.SearchWait(request.Search); wait > 0 {
		s.timers.Set(s.ctx, j, wait)
	}
	if s.running == s.rest {
		s.stop()
	}
}

func (s *searcher) refuse(call *mail.Call, err *messages.Error) {
	s.ctx.Send(call.From, &mail.Answer{Token: call.Token, Err: err})
}

// end drops the jobs that are over, and stops the one that runs if it is among them.
func (s *searcher) end(over func(*job) bool) {
	s.jobs = slices.DeleteFunc(s.jobs, func(j *job) bool {
		if !over(j) {
			return false
		}
		s.timers.Clear(j)
		if j.Search == s.running {
			s.stop()
		}
		return true
	})
}

func (s *searcher) answerIfReady(j *job) bool {
	if j.Search == s.running || !j.Done() && (s.timers.Running(j) || !j.CanStop()) {
		return false
	}
	s.ctx.Send(j.call.From, &mail.Answer{Token: j.call.Token, Result: j.Result()})
	s.left = append(s.left, j.Search)
	return true
}

// turnOver sends the job that had it to the back. One that goes on is known to last.
func (s *searcher) turnOver() {
	s.stop()
	if len(s.jobs) > 0 && s.jobs[0].Search == s.running {
		j := s.jobs[0]
		s.jobs = append(s.jobs[1:], j)
		s.ctx.Send(j.call.From, &mail.Answer{Token: j.call.Token, Interim: true})
	}
	s.running = nil
}

func (s *searcher) giveTurn() {
	if s.running != nil {
		return
	}
	if len(s.left) > 0 {
		s.rest, s.left = search.Rest(s.setup.Store, append(s.left, s.rest)...), nil
	}
	next := s.rest
	if len(s.jobs) > 0 {
		next = s.jobs[0].Search
	}
	if next.Done() {
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	s.running, s.stop = next, stop
	report := supervision.Mailer(s.ctx)
	routine.Go(report, func() {
		next.Turn(ctx)
		report(&turnOver{})
	})
}
