// Package harness is the actor that owns one agent process.
//
// It turns its chat's commands into the agent's input and the agent's output into
// events. Its last message is the process's exit, and no process outlives it.
package harness

import (
	"bytes"
	"fmt"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/outlet"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/adopt"
	"github.com/acpmux-actors/acpmux-actors/internal/home/environ"
	"github.com/acpmux-actors/acpmux-actors/internal/mail"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// Spec says which agent to run.
type Spec struct {
	Launch    agent.Launch
	Harness   messages.Harness
	HarnessID string
	// Environment is the chat's own.
	Environment environ.Own
	// ChatName goes into the agent's environment.
	ChatName string
	// Seats is the actor that lets the agent start, unless MaxAgents run.
	Seats     *actor.PID
	MaxAgents int
	// Lane is the chat's. The goroutine that reads the agent takes each batch through it.
	Lane *supervision.Lane
}

// Props makes the actor. It reports to its parent, and ends its process on [mail.Drain].
func Props(setup *mail.Setup, spec Spec) *actor.Props {
	return setup.Props(messages.RoleHarness, func() actor.Actor { return &harness{setup: setup, spec: spec} }, actor.WithDispatcher(spec.Lane))
}

type harness struct {
	setup      *mail.Setup
	spec       Spec
	translator agent.Translator
	process    proc.Process
	stdin      *outlet.Outlet
	pumps      *pumps
	out        agent.Output
	// owed counts the bytes of output for which the chat has not been asked for credit.
	owed   int
	budget budget
}

func (h *harness) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		ctx.Send(h.spec.Seats, &mail.Seat{For: ctx.Self(), Limit: h.spec.MaxAgents})
	case *mail.Seated:
		if msg.Err != nil {
			h.exit(ctx, agent.Exited{Err: msg.Err})
			return
		}
		if err := h.start(supervision.Mailer(ctx)); err != nil {
			h.exit(ctx, agent.Exited{Err: err})
			return
		}
	case *mail.Tell:
		if h.process != nil {
			h.translator.Send(msg.Command, &h.out)
		}
		if _, answers := msg.Command.(agent.Decide); answers {
			h.budget.answer(h.out.Stdin)
		}
	case *output:
		h.read(msg)
	case *noise:
		h.out.Emit(agent.Noise{Text: msg.text})
	case *mail.Credit:
		h.budget.held += msg.Bytes
	case *outlet.Flushed:
		h.stdin.Done(msg)
	case *mail.Drain:
		if h.process == nil { // it still waits for its seat
			h.exit(ctx, agent.Exited{})
			return
		}
		h.budget.ending = true
		h.process.Stop()
	case *exited:
		h.exit(ctx, agent.Exited{Exit: record.Exit{Code: msg.exit.Code, Signal: msg.exit.Signal}, Stderr: msg.stderr})
		return
	case *actor.Stopping:
		h.reap()
		return
	default:
		return
	}
	h.flush(ctx)
}

func (h *harness) read(msg *output) {
	for line := range bytes.Lines(msg.Data) {
		line, _ = jsonx.Prune(line) // skipped whole, a request of the agent would never be answered
		line, shortened := jsonx.Shorten(line)
		if shortened {
			h.out.Emit(agent.Note{Text: fmt.Sprintf("A message of the agent had over %d values, so its long lists were cut short", jsonx.MaxValues)})
		}
		h.translator.Read(bytes.TrimSuffix(line, []byte{'\n'}), &h.out)
	}
	for i, event := range h.out.Events {
		if timers, ok := event.(agent.Timers); ok {
			timers.Count += adopt.DurableJobs(h.spec.Launch.Cwd, timers.Conversation, h.process.PID())
			h.out.Events[i] = timers
		}
	}
	h.budget.answer(h.out.Stdin)
	h.out.Events = h.budget.quieten(h.out.Events)
	if msg.Skipped > 0 {
		h.out.Emit(agent.Skipped{Bytes: msg.Skipped})
	}
	h.owed += len(msg.Data)
}

// flush sends on what the translator made.
func (h *harness) flush(ctx actor.Context) {
	if h.stdin != nil {
		if !h.budget.ending || !h.budget.spent() {
			h.stdin.Buffer = append(h.stdin.Buffer, h.out.Stdin...)
		}
		h.stdin.Flush() // a failure shows as the exit that caused it
		if bytes := h.budget.release(h.stdin.Backlog()); bytes > 0 {
			h.pumps.credit(bytes)
		}
	}
	if h.out.Quit {
		h.process.Stop()
	}
	events, credit := h.out.Events, 0
	h.out = agent.Output{}
	if h.owed >= creditStep {
		credit, h.owed = h.owed, 0
	}
	if len(events) == 0 && credit == 0 {
		return
	}
	for i, event := range events {
		if ready, ok := event.(agent.Ready); ok {
			events[i] = h.identify(ready)
		}
	}
	ctx.Send(ctx.Parent(), &mail.AgentSaid{From: ctx.Self(), Events: events, Credit: credit})
}

func (h *harness) exit(ctx actor.Context, exit agent.Exited) {
	ctx.Send(h.spec.Seats, &mail.Unseat{For: ctx.Self()})
	h.out.Emit(exit)
	h.flush(ctx)
	ctx.Stop(ctx.Self())
}

// reap holds up the actor's end until the process is gone, so that its successor never runs beside it.
func (h *harness) reap() {
	if h.process == nil {
		return
	}
	const afterKill = 3 * time.Second
	h.process.Stop()
	h.process.Close()
	if h.pumps != nil {
		close(h.pumps.abandoned)
	}
	process := h.process
	select {
	case <-routine.Start(func() { process.Wait() }).Done():
	case <-time.After(afterKill):
	}
}
