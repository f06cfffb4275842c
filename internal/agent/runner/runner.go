// Package runner is one agent's process with its pipes and its translator: commands go in, and events come out.
//
// A runner belongs to one actor: in a keeper or, where there is none, in the daemon.
package runner

import (
	"bytes"
	"fmt"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/agent/tools"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/lines"
	"github.com/acpmux-actors/acpmux-actors/internal/base/stream/outlet"
	"github.com/acpmux-actors/acpmux-actors/internal/chat/adopt"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Runner runs one process. Its last event is [agent.Exited].
type Runner struct {
	cwd        string
	translator agent.Translator
	// process is nil if it did not start.
	process proc.Process
	stdin   *outlet.Outlet
	intake  intake
	out     agent.Output
	// owed counts the bytes of output for which the owner has not been asked for credit.
	owed     int
	budget   budget
	previews previews
	// tools is nil unless they are hosted here.
	tools *tools.Hosted
}

// Start starts the process. Its goroutines send the owner messages for [Runner.Handle] through report, and the output through carry,
// unless there is a tap for that.
func (r *Runner) Start(recipe *Recipe, launch Launch, tap Tap, report, carry func(any)) {
	r.previews = previews{of: recipe.preview(), report: report}
	var err *messages.Error
	if r.translator, r.process, err = recipe.cook(launch); err != nil {
		r.out.Emit(agent.Exited{Err: err})
		return
	}
	r.cwd, r.intake, r.stdin = recipe.Launch.Cwd, startIntake(r.process, tap, report, carry), outlet.New(r.process.Stdin(), report)
	r.hostTools(recipe.Tools, report)
	r.translator.Start(&r.out)
}

func startIntake(process proc.Process, tap Tap, report, carry func(any)) intake {
	if tap != nil {
		if pipe, err := tap(process); err == nil {
			return startTap(pipe, process, report)
		}
	}
	return startPumps(process, report, carry)
}

// Handle reports whether a message was from one of the runner's goroutines.
func (r *Runner) Handle(message any) bool {
	switch msg := message.(type) {
	case *output:
		r.read(msg.Batch)
	case Readable:
		r.intake.(*tap).readable(msg.HungUp, r.read)
	case *gone:
		t := r.intake.(*tap)
		t.exit = &msg.exited
		t.readable(false, r.read)
	case *noise:
		r.out.Emit(agent.Noise{Text: msg.text})
	case *previewed:
		r.previews.finish(msg)
	case *outlet.Flushed:
		r.stdin.Done(msg)
	case *fromTools:
		r.translator.(agent.ToolHost).FromTools(msg.message, &r.out)
		r.budget.answer(r.out.Stdin)
	case *exited:
		r.closeTools()
		exit := record.Exit{Code: msg.exit.Code, Signal: msg.exit.Signal, OutOfMemory: msg.exit.OutOfMemory}
		r.out.Emit(agent.Exited{Exit: exit, Stderr: msg.stderr})
	default:
		return false
	}
	return true
}

// Tell gives the agent a command.
func (r *Runner) Tell(command agent.Command) {
	if r.process != nil {
		r.translator.Send(command, &r.out)
	}
	if _, answers := command.(agent.Decide); answers {
		r.budget.answer(r.out.Stdin)
	}
}

// Credit lets it read on, by the bytes that [Runner.Flush] asked for.
func (r *Runner) Credit(bytes int) { r.budget.held += bytes }

// Stop ends the process. Its output is still read to the end.
func (r *Runner) Stop() {
	if r.process != nil {
		r.budget.ending = true
		r.process.Stop()
	}
}

func (r *Runner) read(batch lines.Batch) {
	for line := range bytes.Lines(batch.Data) {
		line, _ = jsonx.Prune(line) // skipped whole, a request of the agent would never be answered
		line, shortened := jsonx.Shorten(line)
		if shortened {
			r.out.Emit(agent.Note{Text: fmt.Sprintf("A message of the agent had over %d values, so its long lists were cut short", jsonx.MaxValues)})
		}
		r.translator.Read(bytes.TrimSuffix(line, []byte{'\n'}), &r.out)
	}
	r.budget.answer(r.out.Stdin)
	r.out.Events = r.budget.quieten(r.out.Events)
	if batch.Skipped > 0 {
		r.out.Emit(agent.Skipped{Bytes: batch.Skipped})
	}
	r.owed += len(batch.Data)
}

// Flush follows every other call. It writes what waits for the agent, and gives what waits for the chat.
// credit, unless 0, is owed to [Runner.Credit] once the events are logged.
func (r *Runner) Flush() (events []agent.Event, credit int) {
	if r.process != nil {
		r.write()
		r.passToTools()
	}
	events, r.out = r.previews.pass(agent.Merge(r.out.Events)), agent.Output{}
	if r.owed >= creditStep && !r.previews.busy {
		credit, r.owed = r.owed, 0
	}
	for i, event := range events { // add what a translator cannot know
		switch e := event.(type) {
		case agent.Ready:
			e.PID, e.HostsTools = r.process.PID(), r.tools != nil
			events[i] = e
		case agent.Timers:
			e.Count += adopt.DurableJobs(r.cwd, e.Conversation, r.process.PID())
			events[i] = e
		}
	}
	return events, credit
}

func (r *Runner) write() {
	if !r.budget.ending || !r.budget.spent() {
		r.stdin.Add(r.out.Stdin)
	}
	r.stdin.Flush() // a failure shows as the exit that caused it
	if bytes := r.budget.release(r.stdin.Backlog()); bytes > 0 {
		r.intake.credit(bytes)
	}
	if r.out.Quit {
		r.process.Stop()
	}
}

// Reap holds up the owner's end until the process is gone, so that its successor never runs beside it.
func (r *Runner) Reap() {
	if r.process == nil {
		return
	}
	r.closeTools()
	const afterKill = 3 * time.Second
	process := r.process
	process.Stop()
	process.Close()
	if r.intake != nil {
		r.intake.close()
	}
	select {
	case <-routine.Start(func() { process.Wait() }).Done():
	case <-time.After(afterKill):
	}
}
