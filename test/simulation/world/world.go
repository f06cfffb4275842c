package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/acpmux-actors/acpmux-actors/client"
	"github.com/acpmux-actors/acpmux-actors/messages"
	"github.com/acpmux-actors/acpmux-actors/test/chaos"
	"github.com/acpmux-actors/acpmux-actors/test/chaos/cast"
	"github.com/acpmux-actors/acpmux-actors/test/simulation/machine"
	"github.com/acpmux-actors/acpmux-actors/test/simulation/report"
)

// The rules that the simulator has beside those of package chaos.
const (
	progress  chaos.Rule = "a prompt ends or is visibly held"
	answers   chaos.Rule = "the daemon answers"
	noPanic   chaos.Rule = "nothing fails by itself"
	oneAgent  chaos.Rule = "one process for a chat"
	trueList  chaos.Rule = "the list shows what each chat is"
	soundLogs chaos.Rule = "a log has no damaged line"
	keptWhole chaos.Rule = "an accepted prompt keeps its image"
)

// patience is how long anyone waits for the daemon, in simulated time. Turns that wait for a limit try once in 15 minutes, one at a time.
const patience = 6 * time.Hour

// harnesses are of both protocols, and with each kind of fallback.
var harnesses = []string{"demo", "acp", "demo", "stream-a", "acp-a", "mixed-a"}

// world is one run. All its draws come from math/rand, which follows the seed.
type world struct {
	report *report.Report
	story  story
	// seen is filled as the run goes, for the checker.
	seen chaos.History

	storm storm
	host  host
	chats []string
	users []*user
	lines []*chaos.Line
	// agents are all that ever ran.
	agents []*agent
}

func newWorld(trace bool) *world {
	return &world{report: report.New(), story: newStory(trace), seen: chaos.History{
		Logs: map[string][]messages.Record{}, Sheltered: map[string][]chaos.Harm{}, Queued: map[string]bool{},
		Reads: map[string]int{}, Heard: map[string]int{}, Calls: map[chaos.Call]int{}, Ledger: map[string]float64{}, Made: map[string]int{},
	}}
}

func (w *world) play() {
	w.storm = drawStorm()
	w.install()
	go w.keepDaemonUp()
	w.makeChats()
	w.startUsers()
	w.rage()
	w.stopUsers()
	w.settle()
	for _, v := range chaos.Check(&w.seen) {
		w.fail(v.Rule, "%s", v.Detail)
	}
}

func (w *world) fail(rule chaos.Rule, format string, args ...any) {
	w.report.Failures = append(w.report.Failures, string(rule)+": "+fmt.Sprintf(format, args...))
}

// abort is for a failure after which the run cannot go on.
func (w *world) abort(rule chaos.Rule, format string, args ...any) {
	w.fail(rule, format, args...)
	w.end()
}

// makeChats makes a few on harnesses of every kind, and in half of the runs a team.
func (w *world) makeChats() {
	c := w.connect("founder", nil)
	defer c.Close()
	found := func(options messages.ChatOptions) *messages.Summary {
		var opened messages.Opened
		w.must(c, messages.NewChat{Cwd: workFolder, Options: options}, &opened)
		w.chats = append(w.chats, opened.SessionID)
		return &opened.Chat.Summary
	}
	for n := range 1 + rand.N(4) {
		found(messages.ChatOptions{Name: fmt.Sprint("chat", n), Harness: oneOf(harnesses...), Policy: messages.PolicyAsk})
	}
	if rand.N(2) == 0 {
		lead := found(messages.ChatOptions{Name: "lead", Harness: "demo", Policy: messages.PolicyApproveEdits, Lead: true})
		for n := range cast.FirstHelpers {
			w.must(c, cast.Recruit(lead, n), nil)
		}
	}
}

// connect waits for a daemon that is down.
func (w *world) connect(name string, hear func(messages.Event)) *client.Client {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		conn, err := machine.Dial("unix", socketPath)
		if err == nil {
			line := chaos.NewLine(conn)
			w.lines = append(w.lines, line)
			var c *client.Client
			if c, err = client.New(ctx, line, client.Options{Name: name, OnEvent: hear}); err == nil {
				return c
			}
		}
		if ctx.Err() != nil {
			w.abort(answers, "%s cannot connect: %v", name, err)
		}
		machine.Sleep(pause)
	}
}

func call(c *client.Client, request messages.Request, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return c.Call(ctx, request, result)
}

// must is for the times without faults.
func (w *world) must(c *client.Client, request messages.Request, result any) {
	if err := call(c, request, result); err != nil {
		w.abort(answers, "%s %+v failed with no fault about: %v", request.Method(), request, err)
	}
}

func oneOf[T any](items ...T) T { return items[rand.N(len(items))] }

// upTo draws a length of time of which each order of magnitude, from a millisecond, is about as likely.
func upTo(longest time.Duration) time.Duration {
	var bounds []time.Duration
	for ; longest >= time.Millisecond; longest /= 10 {
		bounds = append(bounds, longest)
	}
	return 1 + rand.N(oneOf(bounds...))
}
