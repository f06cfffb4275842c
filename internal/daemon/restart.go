package daemon

import (
	"errors"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// A restart is a crash with good manners. Nothing is stopped for it, since the next daemon can go on from any
// instant: the actors only save what spares it work. So if it is given up at any point, this daemon has lost nothing.
type restart struct {
	// calls wait for it. There is none unless a restart is under way.
	calls []*mail.Call
	// tried describes the program and the config as they were when the successor was tried.
	tried string
	// awaited are the actors that have yet to be prepared, in order.
	awaited []*actor.PID
	// announced is set once the calls have their answers, which their connections must then write.
	announced bool
	// signals holds one that means "stop". Another goroutine acts on it, but may be too late for that.
	signals chan os.Signal
}

// stagePatience bounds the wait for one actor. It is more than a chat waits for its open requests.
const stagePatience = 5 * time.Second

type stageOver struct{}

// tried says whether the successor would start.
type tried struct {
	mail.Quiet
	err error
}

func (r *root) askRestart(ctx actor.Context, call *mail.Call) {
	switch s := &r.restart; {
	case len(r.resources.setup.RestartCommand) == 0:
		ctx.Send(call.From, &mail.Answer{Token: call.Token, Err: rpcerr.Refused("restart.unsupported",
			"this daemon runs inside another program, which has to restart it")})
	case r.draining:
		ctx.Send(call.From, &mail.Answer{Token: call.Token, Err: rpcerr.Closed()})
	case len(s.calls) > 0:
		s.calls = append(s.calls, call)
	default:
		s.calls, s.signals = []*mail.Call{call}, make(chan os.Signal, 1)
		signal.Notify(s.signals, proc.StopSignals()...)
		r.try(ctx)
	}
}

func (r *root) try(ctx actor.Context) {
	setup, report, address := r.resources.setup, supervision.Mailer(ctx), r.resources.webAddress()
	r.timers.Clear(stageOver{})
	r.restart.tried = installation(setup)
	routine.Go(report, func() { report(&tried{err: trySuccessor(setup, address)}) })
}

func (r *root) tried(ctx actor.Context, err error) {
	switch {
	case len(r.restart.calls) == 0:
	case err != nil:
		r.giveUpRestart(ctx, err)
	default:
		// The index comes after the chats, whose checkpoints leave the ended workflows to it.
		r.restart.awaited = []*actor.PID{r.keepers.pid, r.sessions.pid, r.workflows.pid, r.notifier.pid}
		r.advanceRestart(ctx)
	}
}

func (r *root) advanceRestart(ctx actor.Context) {
	switch s, setup := &r.restart, r.resources.setup; {
	case len(s.awaited) > 0:
		ctx.Send(s.awaited[0], &mail.Prepare{From: ctx.Self()})
		r.timers.Set(ctx, stageOver{}, stagePatience)
	case s.announced:
		r.replaceProcess(ctx)
	case s.tried != installation(setup):
		r.try(ctx)
	default:
		s.announced = true
		for _, call := range s.calls {
			ctx.Send(call.From, &mail.Answer{Token: call.Token, Result: messages.Restarting{Program: setup.RestartCommand[0]}})
			ctx.Watch(call.From)
			s.awaited = append(s.awaited, call.From)
		}
		r.advanceRestart(ctx)
	}
}

func (r *root) prepared(ctx actor.Context, by *actor.PID, err error) {
	switch s := &r.restart; {
	case len(s.awaited) == 0 || !s.awaited[0].Equal(by):
	case err != nil:
		r.giveUpRestart(ctx, err)
	default:
		s.awaited = s.awaited[1:]
		r.advanceRestart(ctx)
	}
}

// callerGone stops the wait for a connection that has ended.
func (r *root) callerGone(ctx actor.Context, conn *actor.PID) {
	if s := &r.restart; s.announced {
		s.awaited = append(s.awaited[:1], slices.DeleteFunc(s.awaited[1:], conn.Equal)...)
		r.prepared(ctx, conn, nil)
	}
}

// stageOver goes on without the actor, unless that is the keepers.
func (r *root) stageOver(ctx actor.Context) {
	var err error
	late := r.restart.awaited[0]
	if late.Equal(r.keepers.pid) {
		err = errors.New("a keeper of the agents does not answer")
	}
	r.prepared(ctx, late, err)
}

func (r *root) replaceProcess(ctx actor.Context) {
	r.resources.setup.Log.Info().Msg("restarting")
	err := r.resources.handOver(supervision.Mailer(ctx), r.restart.signals)
	for _, call := range r.restart.calls { // they have been told that it would, and learn otherwise by connecting again
		ctx.Send(call.From, &mail.Drain{})
	}
	r.giveUpRestart(ctx, err)
}

func (r *root) giveUpRestart(ctx actor.Context, cause error) {
	r.resources.setup.Log.Error().Err(cause).Msg("the daemon was not restarted")
	r.refuseRestart(ctx, rpcerr.Refused("restart_failed", "the daemon was not restarted, and goes on as it was: %v", cause))
}

func (r *root) refuseRestart(ctx actor.Context, refusal *messages.Error) {
	for _, call := range r.restart.calls {
		ctx.Send(call.From, &mail.Answer{Token: call.Token, Err: refusal})
	}
	r.endRestart()
}

func (r *root) endRestart() {
	if r.restart.signals != nil {
		signal.Stop(r.restart.signals)
	}
	r.timers.Clear(stageOver{})
	r.restart = restart{}
}
