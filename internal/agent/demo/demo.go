// Package demo is a scripted agent that speaks Claude Code's stream-json, for
// trying the product without an account and for tests.
//
// The prompt is the script: see directives and scenes. Tools are only pretended, but for those of a lead.
// It writes its own conversation, under $ACPMUX_HOME/demo, and the files that SAVE names.
package demo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
)

const (
	// statusTerminated is Claude Code's exit status after SIGTERM.
	statusTerminated = 143
	// writePatience is how long Run waits for a blocked write once its context has ended.
	writePatience = 100 * time.Millisecond
)

type object = jsonx.Object

// Run plays the agent until its input ends and its work is done, or ctx ends,
// and returns the exit status. args are Claude Code's flags; unknown ones are
// ignored. To end its own blocked calls, Run closes stdin if it is an
// io.Closer, and likewise an output that is stuck when ctx ends.
func Run(ctx context.Context, args []string, getenv func(string) string, stdin io.Reader, stdout, stderr io.Writer) int {
	playing, cancel := context.WithCancel(ctx)
	defer cancel()
	defer closeIfAble(stdin)

	lines := make(chan []byte, 16)
	a := newAgent(playing.Done(), parseOptions(args, getenv), lines, stdout, stderr)
	status := make(chan int, 2)
	crash := func(failed any) { // the host may be the daemon itself, which a fault here must not end
		a.warn("panic: %v", failed)
		status <- 2
	}
	routine.Go(crash, func() { readLines(playing, stdin, lines) })
	routine.Go(crash, func() { status <- a.run() })

	select {
	case code := <-status:
		if ctx.Err() != nil {
			return statusTerminated
		}
		return code
	case <-ctx.Done():
	}
	select {
	case <-status:
	case <-time.After(writePatience):
		closeIfAble(stdout)
		closeIfAble(stderr)
	}
	return statusTerminated
}

func readLines(ctx context.Context, stdin io.Reader, lines chan<- []byte) {
	defer close(lines)
	for reader := bufio.NewReader(stdin); ; {
		line, err := reader.ReadBytes('\n')
		select {
		case lines <- line:
		case <-ctx.Done():
			return
		}
		if err != nil {
			return
		}
	}
}

func closeIfAble(stream any) {
	if closer, ok := stream.(io.Closer); ok {
		_ = closer.Close() // only to unblock
	}
}

// agent is the state of one run. One goroutine plays the script, and handles
// input wherever the script waits.
type agent struct {
	options
	done           <-chan struct{}
	lines          <-chan []byte // nil after the end of input
	stdout, stderr io.Writer

	conversation *conversation
	state        string                   // as last reported in session_state_changed
	queue        []prompt                 // sent and not yet read
	seen         map[string]bool          // message uuids already used
	withdrawn    map[string]bool          // message uuids cancelled before they came
	allowed      map[string]bool          // commands the user has always allowed
	rules        []string                 // the same, as the settings have them
	hooks        map[string][]hookMatcher // the host's, by event
	turn         *turn                    // nil between turns
	tasks        []*task                  // running in the background
	notices      []*task                  // ended, and waiting for a turn of their own
	servers      []*server
	reconnecting reconnect
	results      int
	spent        map[string]usage // by model
	limit        *limit           // that has cut a script off
	lastFailed   bool
	status       *int // set once the agent must exit
}

func newAgent(done <-chan struct{}, o options, lines <-chan []byte, stdout, stderr io.Writer) *agent {
	return &agent{
		options: o, done: done, lines: lines, stdout: stdout, stderr: stderr, state: "idle", servers: newServers(),
		seen: map[string]bool{}, withdrawn: map[string]bool{}, allowed: map[string]bool{}, spent: map[string]usage{},
	}
}

func (a *agent) run() int {
	if a.banner {
		a.write([]byte("Welcome to the scripted demo agent. This line is not JSON.\n"))
	}
	if err := a.open(); err != nil {
		a.refuseToStart(err)
		return 1
	}
	for a.status == nil {
		switch {
		case len(a.queue) > 0:
			a.playPrompts()
		case len(a.notices) > 0:
			a.playNotice()
		default:
			a.idle()
		}
	}
	return *a.status
}

func (a *agent) open() (err error) {
	if a.conversation, err = openConversation(a.options); err != nil {
		return err
	}
	for _, row := range a.conversation.rows {
		a.seen[row.UUID] = true
	}
	a.limit = a.conversation.keptLimit()
	if a.model == "" {
		a.model = a.conversation.model()
	}
	a.model = resolveModel(a.model)
	mode, ok := resolveMode(a.mode)
	if !ok {
		return fmt.Errorf("--permission-mode %q is invalid: it %s", a.mode, modeChoices)
	}
	a.mode = mode
	return nil
}

func (a *agent) refuseToStart(err error) {
	if missing, ok := errors.AsType[notFoundError](err); ok {
		a.send(object{
			"type": "result", "subtype": "error_during_execution", "is_error": true, "num_turns": 0,
			"session_id": string(missing), "uuid": newID(), "errors": []string{err.Error()},
			"startup_failure_reason": "resume_target_not_found",
		})
	}
	a.warn("%v", err)
}

func (a *agent) idle() {
	a.setState("idle")
	switch {
	case a.lines != nil || len(a.tasks) > 0:
		a.handleNext(nil)
	case a.lastFailed:
		a.exit(1)
	default:
		a.exit(0)
	}
}

func (a *agent) exit(status int) {
	if a.status == nil {
		a.status = &status
	}
}

// halted reports whether the running turn must stop.
func (a *agent) halted() bool { return a.status != nil || a.turn.interrupted }

// input is nil while a reconnect is pending: Claude Code reads nothing then.
func (a *agent) input() <-chan []byte {
	if a.reconnecting.timeout != nil {
		return nil
	}
	return a.lines
}

// handleNext waits for one thing to happen and deals with it. It reports whether that was the timeout.
func (a *agent) handleNext(timeout <-chan time.Time) bool {
	var taskDue <-chan time.Time
	next := a.nextTask()
	if next != nil {
		taskDue = time.After(time.Until(next.due))
	}
	select {
	case <-a.done:
		a.exit(statusTerminated)
	case line, open := <-a.input():
		if !open {
			a.lines = nil
		}
		a.handle(line)
	case <-taskDue:
		a.advanceTask(next)
	case <-a.reconnecting.timeout:
		a.giveUpReconnect()
	case <-timeout:
		return true
	}
	return false
}

// pause lets d pass, or less if the turn halts or is hurried. It handles waiting input even if d is zero.
func (a *agent) pause(d time.Duration) {
	if d > 0 {
		timeout := time.After(d)
		for over := false; !over && !a.halted() && !a.turn.hurried; {
			over = a.handleNext(timeout)
		}
	}
	for !a.halted() && len(a.input()) > 0 {
		a.handleNext(nil)
	}
}
