package session

import (
	"context"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/adopt"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// SupervisorProps makes the parent of all chats. It answers [mail.Wake], and needs [mail.Roster] first.
func SupervisorProps(setup *mail.Setup) *actor.Props {
	return setup.Props(messages.RoleSessions, func() actor.Actor {
		return &supervisor{setup: setup, slots: map[string]*slot{}, ids: map[string]string{}, roused: map[roused]bool{}, seats: seats{}, watcher: adopt.NewWatcher()}
	})
}

// hold keeps a chat awake for a holder, or makes it publish its row if there is none.
type hold struct {
	mail.Quiet
	holder *actor.PID
	lane   *supervision.Lane
	mail   any
}

// retire is a chat's wish to sleep. It is granted if the chat has seen every hold sent to it.
type retire struct {
	mail.Quiet
	id    string
	holds int
}

// parkedFor is the pause after a chat has spent its budget of failures.
const parkedFor = 10 * time.Second

type supervisor struct {
	setup  *mail.Setup
	roster *mail.Roster
	slots  map[string]*slot
	// ids maps an actor's id to its chat's.
	ids         map[string]string
	timers      supervision.Timers
	draining    bool
	seats       seats
	preparation *preparation
	// roused are awake for no client, and unroused wait to be.
	roused   map[roused]bool
	unroused []roused
	// watcher serves all watched chats, until unwatch.
	watcher *adopt.Watcher
	unwatch context.CancelFunc
}

// slot is a chat that is awake, or waits to be replaced.
type slot struct {
	pid      *actor.PID
	holds    int
	retiring bool
	parked   bool
	// waiting are the wakes for the next actor.
	waiting  []*mail.Wake
	failures supervision.Failures
}

func (s *supervisor) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		watching, unwatch := context.WithCancel(context.Background())
		s.unwatch = unwatch
		routine.Go(supervision.Mailer(ctx), func() { s.watcher.Serve(watching) })
		s.sweepWorktrees(watching, supervision.Mailer(ctx))
	case *mail.Roster:
		s.meet(ctx, msg)
	case *mail.Prepare:
		s.prepare(ctx, msg)
	case *mail.Prepared:
		s.prepared(ctx, msg.By, msg.Err)
	case *mail.Wake:
		if msg.Holder == nil && msg.Mail == nil && s.slots[msg.ID] == nil {
			s.unroused = append(s.unroused, roused(msg.ID))
		} else {
			s.wake(ctx, msg)
		}
	case *retire:
		if slot := s.slots[msg.id]; slot != nil && slot.pid != nil && slot.holds == msg.holds {
			slot.retiring = true
			ctx.Poison(slot.pid)
		}
	case *mail.Seat:
		s.seats.grant(ctx, msg)
	case *mail.Unseat:
		delete(s.seats, msg.For.Id)
	case *supervision.Down:
		delete(s.seats, msg.Who.Id)
		s.down(ctx, msg)
		s.prepared(ctx, msg.Who, nil)
	case *supervision.Timeout:
		s.timeout(ctx, msg)
	case *mail.Drain:
		s.draining = true
		s.timers.Stop()
		s.tellAll(ctx, msg)
	case *actor.Stopping:
		s.timers.Stop()
		if s.unwatch != nil {
			s.unwatch()
		}
		return
	default:
		return
	}
	s.rouse(ctx)
	if s.draining && len(s.ids) == 0 {
		ctx.Stop(ctx.Self())
	}
}

func (s *supervisor) timeout(ctx actor.Context, msg *supervision.Timeout) {
	if !s.timers.Due(msg) {
		return
	}
	switch id := msg.Key.(type) {
	case roused:
		s.uncount(id)
	case string:
		s.respawn(ctx, id)
	}
}

func (s *supervisor) meet(ctx actor.Context, roster *mail.Roster) {
	first := s.roster == nil
	s.roster = roster
	s.tellAll(ctx, roster)
	if first {
		for id := range s.setup.Survivors {
			s.wake(ctx, &mail.Wake{ID: id})
		}
	}
}

func (s *supervisor) tellAll(ctx actor.Context, message any) {
	for _, child := range ctx.Children() {
		ctx.Send(child, message)
	}
}

func (s *supervisor) wake(ctx actor.Context, wake *mail.Wake) {
	awake := &mail.Awake{ID: wake.ID}
	switch at := s.slots[wake.ID]; {
	case s.draining:
		awake.Err = rpcerr.Closed()
	case at == nil:
		s.slots[wake.ID] = &slot{waiting: []*mail.Wake{wake}}
		s.respawn(ctx, wake.ID)
		return
	case at.parked:
		awake.Err = rpcerr.ChatRestarted(parkedFault)
	case at.pid == nil || at.retiring:
		at.waiting = append(at.waiting, wake)
		return
	default:
		at.holds++
		awake.PID = at.pid
		ctx.Send(at.pid, &hold{holder: wake.Holder, lane: wake.Lane, mail: wake.Mail})
	}
	if wake.Holder != nil {
		ctx.Send(wake.Holder, awake)
	}
}

func (s *supervisor) respawn(ctx actor.Context, id string) {
	at, roster := s.slots[id], s.roster
	waiting := at.waiting
	*at = slot{failures: at.failures}
	lane, setup, watcher := supervision.NewLane(), s.setup.ForChat(id), s.watcher
	props := setup.Props(messages.RoleSession, func() actor.Actor { return newSession(setup, roster, id, lane, watcher) }, actor.WithDispatcher(lane))
	at.pid = ctx.SpawnPrefix(props, messages.RoleSession)
	s.ids[at.pid.Id] = id
	if len(waiting) == 0 {
		waiting = []*mail.Wake{{ID: id}}
	}
	for _, wake := range waiting {
		s.wake(ctx, wake)
	}
}

const parkedFault = "the chat failed again and again, and is paused for a moment; the daemon's log has the cause"

func (s *supervisor) down(ctx actor.Context, down *supervision.Down) {
	id, ok := s.ids[down.Who.Id]
	if !ok {
		return
	}
	delete(s.ids, down.Who.Id)
	s.uncount(roused(id))
	at := s.slots[id]
	at.pid = nil
	switch {
	case s.draining:
	case at.retiring && len(at.waiting) == 0:
		delete(s.slots, id)
	case at.retiring:
		s.respawn(ctx, id)
	default:
		delay, ok := mail.Restarts().Fail(&at.failures, time.Now())
		if at.parked = !ok; at.parked {
			delay = parkedFor
			s.setup.Log.Warn().Str("chat", id).Msg("a chat is parked")
			ctx.Send(s.roster.Router, &mail.Parked{ID: id, Fault: parkedFault})
		}
		s.timers.Set(ctx, id, delay)
	}
}
