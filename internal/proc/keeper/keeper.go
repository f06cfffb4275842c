package keeper

import (
	"net"
	"os"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/rs/zerolog"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/base/version"
	"github.com/acpmux-actors/acpmux-actors/internal/home"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper/frame"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

const (
	// restartGrace is what a daemon gets that has said that it restarts, unless it dies.
	restartGrace = 30 * time.Second
	// lookEvery is the time between two looks at the home, while no daemon watches it.
	lookEvery = 250 * time.Millisecond
	// lastGrace is the time between SIGTERM and SIGKILL once the grace period is over. With the default
	// of that, nothing is left 5 s after the daemon's death.
	lastGrace = 1200 * time.Millisecond
)

// The keys of the timers.
type (
	graceOver     struct{}
	lookDue       struct{}
	lastGraceOver struct{}
)

// keeper is the root actor.
type keeper struct {
	home     *os.File
	launcher proc.Launcher
	log      zerolog.Logger
	lane     *supervision.Lane
	first    net.Conn
	done     chan struct{}

	ctx    actor.Context
	timers supervision.Timers
	// poller may be nil.
	poller proc.Poller
	// listener is nil while there is none, for the cause in unreachable.
	listener    *home.Listener
	unreachable string

	// daemon is nil while there is none.
	daemon *connection
	trust  frame.Trust
	grace  time.Duration
	// restarting is the pid of a daemon that has announced its restart, which counts until restartBy.
	restarting int
	restartBy  time.Time

	agents map[uint64]*tenant
	// wards maps the id of each ward to its agent.
	wards  map[string]uint64
	ending bool
}

func (k *keeper) Receive(ctx actor.Context) {
	k.ctx = ctx
	if k.done == nil {
		return
	}
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		k.launcher.ReportTo(supervision.Mailer(ctx))
		k.poll()
		k.listen()
		k.daemon = k.open(k.first)
	case *readable:
		k.readable(msg)
	case *said:
		k.said(msg)
	case *arrival:
		k.open(msg.conn)
	case *frames:
		k.read(msg)
	case *written:
		msg.to.out.Done(msg.Flushed)
		msg.to.out.Flush()
	case *flushDue:
		msg.of.flushGathered()
	case *supervision.Down:
		k.wardDown(msg.Who)
	case *supervision.Timeout:
		k.timeout(msg)
	case *mail.Drain:
		k.end()
	case *actor.Restarting, *actor.Stopping: // after a panic too: the daemon takes that for the keeper's death
		k.timers.Stop()
		k.leave()
	}
}

func (k *keeper) timeout(msg *supervision.Timeout) {
	if !k.timers.Due(msg) {
		return
	}
	switch msg.Key.(type) {
	case graceOver:
		if _, alive := proc.Running(k.restarting); alive && time.Now().Before(k.restartBy) {
			k.timers.Set(k.ctx, graceOver{}, lookEvery)
		} else {
			k.giveUp("no daemon came")
		}
	case lookDue:
		k.look()
	case lastGraceOver:
		k.launcher.Hurry()
	}
}

// listen makes sure, as far as it can, that the next daemon finds this keeper.
func (k *keeper) listen() {
	if k.listener != nil && !k.listener.Displaced() {
		return
	}
	if k.listener != nil {
		_ = k.listener.Close()
	}
	listener, err := home.ListenAsKeeper(k.home.Name())
	k.listener, k.unreachable = listener, ""
	if err != nil {
		k.unreachable = err.Error()
		return
	}
	report := supervision.Mailer(k.ctx)
	routine.Go(report, func() { home.AcceptAll(listener, k.log, func(conn net.Conn) { report(&arrival{conn: conn}) }) })
}

// welcome makes a connection the daemon's. Only one daemon holds the home, so any earlier one is dead.
func (k *keeper) welcome(from *connection, greeting frame.Greeting) {
	if from != k.daemon {
		k.hangUp()
		k.daemon = from
	}
	k.timers.Clear(graceOver{})
	k.timers.Clear(lookDue{})
	k.grace, k.restarting, k.restartBy = time.Duration(greeting.GraceMs)*time.Millisecond, greeting.Restarting, time.Now().Add(restartGrace)
	if k.trust.Secret == nil {
		k.trust = greeting.Trust
	}
	k.listen()
	account := frame.Account{
		Version: frame.Version, Release: version.Number, Build: version.Build(), Commands: agent.CommandNames(),
		Trust: k.trust, Agents: map[uint64]string{}, Unreachable: k.unreachable,
	}
	for id, a := range k.agents {
		account.Agents[id] = a.chat
	}
	k.send(frame.Frame{Kind: frame.Welcome, Payload: jsonx.Must(account)})
}

func (k *keeper) hangUp() {
	if k.daemon != nil {
		k.daemon.close()
	}
	k.daemon = nil
	for _, a := range k.agents {
		a.followed = false
	}
}

// abandoned begins the wait for the next daemon.
func (k *keeper) abandoned() {
	k.hangUp()
	if !k.ending {
		k.timers.Set(k.ctx, graceOver{}, k.grace)
		k.look()
	}
}

func (k *keeper) look() {
	if k.homeGone() {
		k.giveUp("the home is gone")
		return
	}
	k.listen()
	k.timers.Set(k.ctx, lookDue{}, lookEvery)
}

func (k *keeper) homeGone() bool {
	return home.Displaced(k.home) || home.Missing(home.Chats(k.home.Name()))
}

func (k *keeper) giveUp(why string) {
	if !k.homeGone() && len(k.agents) > 0 {
		k.log.Warn().Int("agents", len(k.agents)).Msg("the agents are ended, since " + why)
	}
	k.end()
	k.timers.Set(k.ctx, lastGraceOver{}, lastGrace)
}

// end stops every agent, and then the keeper. A daemon that comes meanwhile gets no answer, and so waits for that.
func (k *keeper) end() {
	if k.ending {
		return
	}
	k.ending = true
	k.timers.Stop()
	k.send(frame.Frame{Kind: frame.Ending})
	for id := range k.agents {
		k.drop(id)
	}
	k.stopIfEmpty()
}

func (k *keeper) stopIfEmpty() {
	if k.ending && len(k.agents) == 0 {
		k.ctx.Stop(k.ctx.Self())
	}
}

// leave keeps the connections open, since their end tells the daemon that the process has gone.
func (k *keeper) leave() {
	if k.listener != nil {
		_ = k.listener.Close()
	}
	if k.poller != nil {
		k.poller.Close()
	}
	close(k.done)
	k.done = nil
}
