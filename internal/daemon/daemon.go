// Package daemon is the root actor. It holds the home's lock and the socket,
// keeps the standing actors alive, and stops them in order.
package daemon

import (
	"errors"
	"fmt"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/actors/conn"
	"github.com/acpmux-actors/acpmux-actors/actors/forecaster"
	"github.com/acpmux-actors/acpmux-actors/actors/guest"
	"github.com/acpmux-actors/acpmux-actors/actors/keepers"
	"github.com/acpmux-actors/acpmux-actors/actors/ledger"
	"github.com/acpmux-actors/acpmux-actors/actors/notifier"
	"github.com/acpmux-actors/acpmux-actors/actors/planner"
	"github.com/acpmux-actors/acpmux-actors/actors/repos"
	"github.com/acpmux-actors/acpmux-actors/actors/router"
	"github.com/acpmux-actors/acpmux-actors/actors/searcher"
	"github.com/acpmux-actors/acpmux-actors/actors/session"
	"github.com/acpmux-actors/acpmux-actors/actors/workflowindex"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// How long each stage of a shutdown may take. Together they stay under 5 s.
const (
	drainChats       = 3500 * time.Millisecond
	drainNotifier    = 900 * time.Millisecond
	drainConnections = 500 * time.Millisecond
)

// Props makes a daemon that opens its resources whenever it starts, and fails if it cannot.
func Props(setup mail.Setup) *actor.Props {
	return setup.Props(messages.RoleRoot, func() actor.Actor {
		return &root{open: func() (*Resources, error) { return Open(setup) }, ended: func(error) {}}
	})
}

// OneLife makes a daemon on resources that are open. It stops in place of a restart, and calls ended once they are closed.
func OneLife(resources *Resources, ended func(error)) *actor.Props {
	once := make(chan *Resources, 1)
	once <- resources
	close(once)
	return resources.setup.Props(messages.RoleRoot, func() actor.Actor {
		first := <-once
		return &root{open: func() (*Resources, error) { return first, nil }, ended: ended}
	})
}

type root struct {
	open  func() (*Resources, error)
	ended func(error)

	resources                                              *Resources
	keepers, workflows, sessions, router, conns, fleet     standing
	ledger, planner, notifier, repos, forecaster, searcher standing
	guests                                                 map[string]*actor.PID
	// arrivals are connections that came while a standing actor was being replaced.
	arrivals []*mail.Accept
	handed   handovers
	timers   supervision.Timers
	restart  restart
	draining bool
	failure  error
	restarts map[string]int
}

// standing is a child that is replaced when it ends.
type standing struct {
	name     string
	props    *actor.Props
	pid      *actor.PID
	alive    bool
	failures supervision.Failures
}

// drainOver ends a stage of the shutdown by force.
type drainOver struct{ of *standing }

func (r *root) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		r.start(ctx)
	case *mail.Accept:
		r.arrivals = append(r.arrivals, msg)
		r.admit(ctx)
	case messages.Request:
		r.serveHost(ctx, msg)
	case *mail.Call:
		r.serve(ctx, msg)
	case *mail.Taken:
		r.handed.taken(msg)
	case *supervision.Failure:
		r.restarts[msg.Role]++
	case *mail.Census:
		r.addToCensus(ctx, *msg)
	case *tried:
		r.tried(ctx, msg.err)
	case *mail.Prepared:
		r.prepared(ctx, msg.By, msg.Err)
	case *mail.ShutDown:
		ctx.Send(msg.Call.From, &mail.Answer{Token: msg.Call.Token, Result: msg.Result})
		r.drain(ctx)
	case *mail.Drain:
		r.drain(ctx)
	case *homeGone:
		r.failure = fmt.Errorf("its home %s was deleted or moved", r.resources.setup.Home)
		r.drain(ctx)
	case *supervision.Down:
		r.down(ctx, msg)
	case *supervision.Timeout:
		r.timeout(ctx, msg)
	case *actor.Restarting:
		r.failure = errors.Join(r.failure, errors.New("the daemon's root actor failed"))
		r.leave(ctx)
	case *actor.Stopping, *actor.Terminated:
		r.leave(ctx)
	}
}

// Refuse implements [supervision.Refuser].
func (r *root) Refuse(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *mail.Accept:
		_ = msg.Stream.Close()
	case messages.Request:
		guest.Refuse(ctx, ctx.Sender(), msg, rpcerr.Closed())
	}
}

func (r *root) start(ctx actor.Context) {
	var err error
	if r.resources, err = r.open(); err != nil {
		panic(fmt.Errorf("acpmux-actors cannot start: %w", err)) // for the host's supervisor
	}
	if r.resources == nil {
		ctx.Stop(ctx.Self())
		return
	}
	setup := r.resources.setup
	setup.Root = ctx.Self()
	r.guests, r.restarts = map[string]*actor.PID{}, noRestarts()
	r.keepers = standing{name: messages.RoleKeepers, props: keepers.Props(setup, r.resources.keepers)}
	r.workflows = standing{name: messages.RoleWorkflows, props: workflowindex.Props(setup)}
	r.ledger = standing{name: messages.RoleLedger, props: ledger.Props(setup)}
	r.planner = standing{name: messages.RolePlanner, props: planner.Props(setup)}
	r.notifier = standing{name: messages.RoleNotifier, props: notifier.Props(setup)}
	r.repos = standing{name: messages.RoleRepos, props: repos.Props(setup)}
	r.forecaster = standing{name: messages.RoleForecaster, props: forecaster.Props(setup)}
	r.searcher = standing{name: messages.RoleSearcher, props: searcher.Props(setup)}
	r.sessions = standing{name: messages.RoleSessions, props: session.SupervisorProps(setup)}
	r.router = standing{name: messages.RoleRouter, props: router.Props(setup)}
	r.fleet = standing{name: messages.RoleFleet, props: fleetProps(setup)}
	r.conns = standing{name: messages.RoleConns, props: conn.SupervisorProps(setup)}
	for _, s := range r.standing() {
		s.spawn(ctx)
	}
	r.introduce(ctx)
	r.resources.serve(supervision.Mailer(ctx))
}

// standing is in order of dependence: the supervisor of chats must know the router before the router wakes a chat.
func (r *root) standing() []*standing {
	return []*standing{&r.keepers, &r.workflows, &r.ledger, &r.planner, &r.notifier, &r.repos, &r.forecaster, &r.searcher, &r.sessions, &r.router, &r.fleet, &r.conns}
}

func (s *standing) spawn(ctx actor.Context) { s.pid, s.alive = ctx.SpawnPrefix(s.props, s.name), true }

func (r *root) introduce(ctx actor.Context) {
	roster := &mail.Roster{
		Root: ctx.Self(), Sessions: r.sessions.pid, Router: r.router.pid, Workflows: r.workflows.pid, Fleet: r.fleet.pid, Keepers: r.keepers.pid,
		Ledger: r.ledger.pid, Planner: r.planner.pid, Notifier: r.notifier.pid, Repos: r.repos.pid, Forecaster: r.forecaster.pid,
		Searcher: r.searcher.pid,
	}
	for _, s := range r.standing() {
		ctx.Send(s.pid, roster)
	}
	r.admit(ctx)
}

func (r *root) admit(ctx actor.Context) {
	if !r.conns.alive && !r.draining {
		return
	}
	for _, arrival := range r.arrivals {
		if r.draining {
			_ = arrival.Stream.Close()
		} else {
			r.handed.send(ctx, r.conns.pid, arrival, func() { _ = arrival.Stream.Close() })
		}
	}
	r.arrivals = nil
}

// serveHost passes a request of a host's actor to the guest that stands for it.
func (r *root) serveHost(ctx actor.Context, request messages.Request) {
	sender := ctx.Sender()
	if r.draining {
		guest.Refuse(ctx, sender, request, rpcerr.Closed())
		return
	}
	key := sender.GetAddress() + "/" + sender.GetId()
	pid := r.guests[key]
	if pid == nil {
		pid = ctx.SpawnPrefix(guest.Props(r.resources.setup, sender), messages.RoleGuest)
	}
	if !guest.Lasting(sender) { // its guest serves this one request
		key = pid.Id
	}
	r.guests[key] = pid
	r.handed.send(ctx, pid, &guest.Ask{Request: request}, func() { guest.Refuse(ctx, sender, request, rpcerr.Closed()) })
}

func (r *root) down(ctx actor.Context, down *supervision.Down) {
	r.handed.down(down.Who)
	r.callerGone(ctx, down.Who)
	for key, pid := range r.guests {
		if pid.Equal(down.Who) {
			delete(r.guests, key)
		}
	}
	for _, s := range r.standing() {
		if s.pid.Equal(down.Who) {
			s.alive = false
			r.replace(ctx, s)
		}
	}
	if r.draining {
		r.drain(ctx)
	}
}

func (r *root) replace(ctx actor.Context, s *standing) {
	if r.draining {
		return
	}
	delay, ok := mail.Restarts().Fail(&s.failures, time.Now())
	if !ok {
		r.failure = fmt.Errorf("the daemon's %s actor failed again and again", s.name)
		panic(r.failure) // for the host's supervisor
	}
	r.timers.Set(ctx, s, delay)
}

func (r *root) timeout(ctx actor.Context, timeout *supervision.Timeout) {
	if !r.timers.Due(timeout) {
		return
	}
	switch key := timeout.Key.(type) {
	case *standing:
		key.spawn(ctx)
		r.introduce(ctx)
	case stageOver:
		r.stageOver(ctx)
	case drainOver:
		ctx.Stop(key.of.pid)
	}
}

// drain stops the chats first, so that clients still hear how their prompts ended, then the connections, and last the notifier.
func (r *root) drain(ctx actor.Context) {
	if !r.draining {
		r.draining = true
		r.timers.Stop()
		r.refuseRestart(ctx, rpcerr.Closed())
		r.resources.stopListening()
		r.admit(ctx)
	}
	stage, limit := &r.sessions, drainChats
	if !stage.alive {
		stage, limit = &r.conns, drainConnections
	}
	if !stage.alive {
		stage, limit = &r.notifier, drainNotifier
	}
	switch over := (drainOver{stage}); {
	case !stage.alive && len(r.guests) > 0: // each ends once it has passed on what its connection last said
	case !stage.alive:
		ctx.Stop(ctx.Self())
	case !r.timers.Running(over):
		ctx.Send(stage.pid, &mail.Drain{})
		r.timers.Set(ctx, over, limit)
	}
}

// leave closes the resources once the last child has ended, so that the lock outlasts every process and open log.
func (r *root) leave(ctx actor.Context) {
	if r.resources == nil {
		return
	}
	r.draining = true
	r.timers.Stop()
	r.endRestart()
	r.resources.stopListening()
	r.admit(ctx)
	if len(ctx.Children()) == 0 {
		r.ended(errors.Join(r.failure, r.resources.Close()))
		r.resources = nil
	}
}
