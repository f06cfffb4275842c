package runner

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/internal/base/routine"
	"github.com/acpmux-actors/acpmux-actors/internal/proc"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// echo is a translator that keeps each line.
type echo struct {
	agent.Translator
	lines []string
}

func (e *echo) Read(line []byte, _ *agent.Output) { e.lines = append(e.lines, string(line)) }

// tapped runs a script to its end, and gives credit only when the window is spent. ahead is the most that was read without.
func tapped(t *testing.T, script string) (lines []string, ahead int, exit agent.Exited) {
	launcher, inbox := proc.NewLauncher(), make(chan any, 1<<12)
	defer launcher.Close()
	report := func(message any) { inbox <- message }
	poller := proc.NewPoller(launcher, report)
	defer poller.Close()
	routine.Go(report, func() {
		for ready := poller.Next(); ready != nil; ready = poller.Next() {
			report(Readable{HungUp: ready[0].HungUp})
		}
	})
	var r Runner
	recipe := Recipe{Launch: agent.Launch{Cwd: t.TempDir()}, Kind: messages.KindACP, Argv: []string{"sh", "-c", script}, Env: []string{"PATH=" + os.Getenv("PATH")}}
	r.Start(&recipe, launcher.Launch, func(p proc.Process) (io.ReadCloser, error) { return poller.Tap(p, 1) }, report, nil)
	defer r.Reap()
	heard, owed := &echo{}, 0
	r.translator = heard
	for {
		require.True(t, r.Handle(<-inbox))
		events, credit := r.Flush()
		if agent.EndsInExit(events) {
			return heard.lines, ahead, events[len(events)-1].(agent.Exited)
		}
		if owed += credit; r.intake.(*tap).room <= 0 {
			r.Credit(owed)
			r.Flush()
			ahead, owed = max(ahead, owed), 0
		}
	}
}

func TestATapGivesAllOutputBeforeTheExitAndReadsOnlyAWindowAhead(t *testing.T) {
	line := strings.Repeat("x", 999)
	lines, ahead, exit := tapped(t, "yes "+line+" | head -n 2000; printf last; echo why >&2; exit 3")
	assert.Equal(t, strings.Repeat(line+"\n", 2000)+"last", strings.Join(lines, "\n"))
	assert.InDelta(t, window, ahead, float64(len(pipeful{})+len(line)))
	assert.Equal(t, []any{3, "why\n"}, []any{*exit.Code, exit.Stderr})
}

func TestATappedAgentThatClosesItsOutputIsStopped(t *testing.T) {
	lines, _, exit := tapped(t, "echo one; exec sleep 600 >&-")
	assert.Equal(t, []any{[]string{"one"}, "SIGTERM"}, []any{lines, exit.Signal})
}

func TestATapEndsWithItsAgentThoughAnotherHoldsThePipe(t *testing.T) {
	launcher, inbox := proc.NewLauncher(), make(chan any, 16)
	defer launcher.Close()
	var r Runner
	r.Start(&Recipe{Launch: agent.Launch{Cwd: t.TempDir()}, Kind: messages.KindACP, Argv: []string{"/bin/sh", "-c", ":"}}, launcher.Launch,
		func(proc.Process) (io.ReadCloser, error) { return neverEnds{}, nil }, func(message any) { inbox <- message }, nil)
	defer r.Reap()
	for events, _ := r.Flush(); !agent.EndsInExit(events); events, _ = r.Flush() {
		r.Handle(<-inbox)
	}
}

// neverEnds is a pipe that is always full of one line.
type neverEnds struct{}

func (neverEnds) Read(buf []byte) (int, error) { clear(buf); return len(buf), nil }
func (neverEnds) Close() error                 { return nil }
