package daemon

import (
	"errors"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/wire/rpcerr"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// A restart is a crash with good manners. Nothing is stopped for it, since the next daemon can go on from any
// instant: the actors only save what spares it work. So if it is given up at any point, this daemon has lost nothing.
type restart struct {
	// calls wait for it. There is none unless a restart is under way.
	calls []*mail.Call
	// stages are the actors that have yet to be prepared, in order.
	stages []*actor.PID
	// answered is set once the stages are the callers' connections.
	answered bool
}

// stagePatience bounds the wait for one stage. It is more than a chat waits for its open requests.
const stagePatience = 5 * time.Second

type stageOver struct{}

// tried says whether the successor would start.
type tried struct {
	mail.Quiet
	err error
}

func (r *root) askRestart(ctx actor.Context, call *mail.Call) {
	setup := r.resources.setup
	switch {
	case len(setup.RestartCommand) == 0:
		ctx.Send(call.From, &mail.Answer{Token: call.Token, Err: rpcerr.Refused("restart.unsupported",
			"this daemon runs inside another program, which has to restart it")})
		return
	case r.draining:
		ctx.Send(call.From, &mail.Answer{Token: call.Token, Err: rpcerr.Closed()})
		return
	}
	if r.restart.calls = append(r.restart.calls, call); len(r.restart.calls) == 1 {
		report, address := supervision.Mailer(ctx), r.resources.webAddress()
		routine.Go(report, func() { report(&tried{err: trySuccessor(setup, address)}) })
	}
}

func (r *root) tried(ctx actor.Context, err error) {
	switch {
	case len(r.restart.calls) == 0:
	case err != nil:
		r.giveUpRestart(ctx, err)
	default:
		// The index comes after the chats, whose checkpoints leave the ended workflows to it.
		r.restart.stages = []*actor.PID{r.keepers.pid, r.sessions.pid, r.workflows.pid}
		r.nextStage(ctx)
	}
}

func (r *root) nextStage(ctx actor.Context) {
	s := &r.restart
	if len(s.stages) == 0 && !s.answered {
		s.answered = true
		for _, call := range s.calls {
			ctx.Send(call.From, &mail.Answer{Token: call.Token, Result: messages.Restarting{Program: r.resources.setup.RestartCommand[0]}})
			s.stages = append(s.stages, call.From)
		}
	}
	if len(s.stages) == 0 {
		r.replaceProcess(ctx)
		return
	}
	if s.answered {
		ctx.Watch(s.stages[0])
	}
	ctx.Send(s.stages[0], &mail.Prepare{From: ctx.Self()})
	r.timers.Set(ctx, stageOver{}, stagePatience)
}

func (r *root) prepared(ctx actor.Context, by *actor.PID, err error) {
	switch s := &r.restart; {
	case len(s.stages) == 0 || !s.stages[0].Equal(by):
	case err != nil:
		r.giveUpRestart(ctx, err)
	default:
		s.stages = s.stages[1:]
		r.nextStage(ctx)
	}
}

// stageOver goes on without the stage, unless that is the keepers.
func (r *root) stageOver(ctx actor.Context) {
	var err error
	late := r.restart.stages[0]
	if late.Equal(r.keepers.pid) {
		err = errors.New("a keeper of the agents does not answer")
	}
	r.prepared(ctx, late, err)
}

func (r *root) replaceProcess(ctx actor.Context) {
	r.resources.setup.Log.Info().Msg("restarting")
	err := r.resources.handOver(supervision.Mailer(ctx))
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
	r.timers.Clear(stageOver{})
	r.restart = restart{}
}
