package keeper

import (
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/runner"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/proc/keeper/frame"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// ward is the actor that runs one agent, so that a panic in its translator ends no other.
type ward struct {
	id       uint64
	recipe   *runner.Recipe
	launcher proc.Launcher
	tap      runner.Tap
	lane     *supervision.Lane
	// report reaches the keeper.
	report func(any)
	runner runner.Runner
	exited bool
}

// command is an [agent.Named], still encoded.
type command struct {
	mail.Quiet
	named []byte
}

// said is a batch of an agent's events.
type said struct {
	mail.Quiet
	agent         uint64
	batch         frame.Batch
	count, credit int
	// last is set if it ends in the exit.
	onlyUpdates, last bool
}

func saying(id uint64, events []agent.Event, credit int) *said {
	needsAction := slices.ContainsFunc(events, func(event agent.Event) bool {
		_, isUpdate := event.(agent.Update)
		return !isUpdate
	})
	return &said{agent: id, batch: frame.NewBatch(events), count: len(events), credit: credit, onlyUpdates: !needsAction, last: agent.EndsInExit(events)}
}

func (w *ward) Receive(ctx actor.Context) {
	if w.exited {
		return
	}
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		report := supervision.Mailer(ctx)
		w.runner.Start(w.recipe, w.launcher.Launch, w.tap, report, w.lane.Carry(report))
		w.recipe = nil
	case *command:
		var named agent.Named
		if jsonx.Unmarshal(msg.named, &named) == nil { // the daemon knows which ones this build lacks
			w.runner.Tell(named.Command)
		}
	case *mail.Credit:
		w.runner.Credit(msg.Bytes)
	case *mail.Drain:
		w.runner.Stop()
	case *actor.Stopping:
		w.runner.Reap()
		return
	default:
		if !w.runner.Handle(msg) {
			return
		}
	}
	events, credit := w.runner.Flush()
	if len(events) > 0 || credit > 0 {
		w.report(saying(w.id, events, credit))
	}
	if agent.EndsInExit(events) {
		w.runner.Reap()
		w.exited = true
		ctx.Stop(ctx.Self())
	}
}
