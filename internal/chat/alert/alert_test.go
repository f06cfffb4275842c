package alert

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// world is a tracker with its file, its clock, and what its subscribers and targets have got.
type world struct {
	*testing.T
	tracker *Tracker
	file    []Change
	now     time.Time
	targets map[string][]string
	raised  []messages.Alert
	got     map[string][]*Message
	// down targets surely get nothing, and hung ones never finish.
	down, hung map[string]bool
	tries      int
}

const phone = "phone"

func newWorld(t *testing.T) *world {
	w := &world{
		T: t, now: time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC), targets: map[string][]string{phone: messages.AlertEvents()},
		got: map[string][]*Message{}, down: map[string]bool{}, hung: map[string]bool{},
	}
	w.restart()
	return w
}

func (w *world) restart() {
	if w.tracker != nil {
		w.keep(nil)
	}
	w.tracker = New(jsonx.Lenient[[]Change](jsonx.Must(w.file)), w.now)
	w.tracker.StallTimeout = time.Minute
	w.tracker.Aim(w.targets)
	w.keep(nil)
}

func (w *world) keep(raised []messages.Alert) {
	w.file, w.raised = append(w.file, w.tracker.Changes()...), append(w.raised, raised...)
}

// pass lets time go by, with ticks only while the tracker asks for them.
func (w *world) pass(d time.Duration) {
	for range d / time.Second {
		if w.now = w.now.Add(time.Second); !w.tracker.Busy() {
			continue
		}
		w.tracker.Aim(w.targets)
		w.keep(w.tracker.Tick(w.now))
		for key := range w.targets {
			for m := w.tracker.Next(key, w.now); m != nil; m = w.tracker.Next(key, w.now) {
				if w.tries++; !w.down[key] {
					w.got[key] = append(w.got[key], m)
				}
				if !w.hung[key] {
					w.tracker.Sent(key, w.down[key], w.now)
				}
			}
		}
		w.keep(nil)
	}
}

// sent lets the promised 5 s pass, and takes what the phone has got.
func (w *world) sent() (lines []string) {
	w.pass(5 * time.Second)
	for _, m := range w.got[phone] {
		lines = append(lines, m.Event+": "+m.Text)
	}
	w.got[phone] = nil
	return lines
}

type chat struct {
	w *world
	Scene
}

func (w *world) chat(name string) *chat {
	return &chat{w, Scene{Row: messages.Summary{SessionID: "id-" + name, Name: name, CreatedAt: w.now.UnixMilli(), Status: messages.StatusReady}}}
}

func (c *chat) show(records ...messages.Record) *chat {
	scene := c.Scene
	scene.Records, scene.Row.PendingPermissions = records, len(c.Pending)
	c.w.keep(c.w.tracker.See(&scene, c.w.now))
	return c
}

func mux(kind string, payload any) messages.Record {
	return messages.Record{Dir: record.DirMux, Kind: kind, Msg: jsonx.Must(payload)}
}

func (c *chat) begin() *chat {
	c.Row.TurnCount++
	c.Row.Turn, c.Row.Status, c.Row.HeardAt = &messages.Turn{TurnID: fmt.Sprint(c.Row.TurnCount)}, messages.StatusRunning, c.w.now.UnixMilli()
	return c.show()
}

func (c *chat) close(last messages.LastTurn) *chat {
	last.TurnID, last.EndedAt = c.Row.Turn.TurnID, c.w.now.UnixMilli()
	c.Row.Turn, c.Row.LastTurn, c.Row.Status, c.Row.UpdatedAt = nil, &last, messages.StatusReady, last.EndedAt
	return c
}

func (c *chat) end(last messages.LastTurn, more ...messages.Record) *chat {
	return c.close(last).show(append(more, mux(record.KindTurnResult, record.TurnResult{}))...)
}

func (c *chat) ask(title string) *chat {
	c.Pending = append(c.Pending, messages.PendingPermission{PermissionID: title, Request: messages.PermissionRequest{ToolCall: messages.ToolCall{Title: title}}})
	return c.show()
}

func (c *chat) loop(promptID string) *chat {
	c.Row.HeldFor, c.Row.Queue = messages.HeldForLoop, append(c.Row.Queue, messages.QueuedPrompt{PromptID: promptID, Held: true, HeldFor: messages.HeldForLoop})
	return c.show()
}

func (c *chat) look(looking bool) *chat {
	c.Looking = looking
	return c.show()
}

func (c *chat) workflows(n int) *chat {
	c.Row.Workflows, c.Subagents = n, n
	return c
}

var (
	completed = messages.LastTurn{Status: messages.TurnCompleted, StopReason: "end_turn"}
	broken    = messages.LastTurn{Status: messages.TurnFailed, ErrorText: "the agent exited"}
)

func disconnected() messages.Record {
	update := (&record.Subagent{ID: "w", Work: messages.Work{State: messages.WorkDisconnected}}).Update(record.KindSubagentState)
	return messages.Record{Dir: record.DirIn, Kind: update.Kind, Msg: update.AppendMsg(nil, "id-a")}
}

func TestWhatEachStoryTells(t *testing.T) {
	for name, story := range map[string]struct {
		play func(*chat)
		want []string
	}{
		"done": {func(c *chat) { c.Row.Preview = "All\ngreen."; c.end(completed) }, []string{"done: a finished: All green."}},
		"refusal": {
			func(c *chat) { c.end(messages.LastTurn{Status: messages.TurnCompleted, StopReason: "refusal"}) }, []string{"done: a finished (refusal)"},
		},
		"cancelled":        {func(c *chat) { c.end(messages.LastTurn{Status: messages.TurnCancelled}) }, nil},
		"more is queued":   {func(c *chat) { c.Row.Queue = []messages.QueuedPrompt{{}}; c.end(completed) }, nil},
		"a workflow runs":  {func(c *chat) { c.workflows(1).end(completed) }, nil},
		"prompted again":   {func(c *chat) { c.end(completed).begin() }, nil},
		"failed":           {func(c *chat) { c.end(broken) }, []string{"failed: a failed: the agent exited"}},
		"failed, and anew": {func(c *chat) { c.end(broken).begin() }, []string{"failed: a failed: the agent exited"}},
		"fault":            {func(c *chat) { c.Row.Fault = "disk full"; c.end(broken).show() }, []string{"failed: a cannot run: disk full"}},
		"deleted at once":  {func(c *chat) { c.end(completed).w.tracker.Forget("id-a", c.w.now) }, []string{"done: a finished"}},
		"looked at":        {func(c *chat) { c.look(true).end(broken).look(false) }, nil},
		"looked at soon":   {func(c *chat) { c.end(broken).look(true).look(false) }, nil},
		"permission":       {func(c *chat) { c.ask("rm x").show() }, []string{"permission: a needs permission: rm x"}},
		"answered":         {func(c *chat) { c.ask("rm x").Pending = nil; c.show() }, nil},
		"asks, is deleted": {func(c *chat) { c.ask("rm x").w.tracker.Forget("id-a", c.w.now) }, nil},
		"loop":             {func(c *chat) { c.loop("m1").loop("m2") }, []string{"loop: a is in a loop with other agents, whose messages are now held"}},
		"loop released":    {func(c *chat) { c.loop("m1").Row.Queue = nil; c.show() }, nil},
		"question": {func(c *chat) {
			c.Pending = []messages.PendingPermission{{Request: messages.PermissionRequest{Questions: []messages.Question{{Question: "Which?"}}}}}
			c.show()
		}, []string{"question: a asks: Which?"}},
		"limit": {func(c *chat) {
			c.Row.Limit = &messages.Limit{Window: messages.WindowSevenDay, ResetsAt: c.w.now.Add(50 * time.Hour).UnixMilli()}
			c.end(broken)
		}, []string{"limit: a is stopped by the weekly limit until Wed 4 Mar 14:00 UTC"}},
		"waits, in stages": {func(c *chat) {
			c.Row.Limit = &messages.Limit{Window: messages.WindowFiveHour, ResetsAt: c.w.now.Add(time.Hour).UnixMilli()}
			for _, c.Row.WaitsFor = range []string{messages.WaitsForLimit, messages.WaitsForOthers, messages.WaitsForLimit} {
				c.show()
			}
		}, []string{"limit: a waits out the 5-hour limit until 13:00 UTC"}},
		"budget": {func(c *chat) {
			c.workflows(1).show().workflows(0).Row.Budget = &messages.Budget{LimitUSD: 5, SpentUSD: 5.5, Exhausted: true}
			c.end(messages.LastTurn{Status: messages.TurnFailed, Detail: messages.ReasonBudgetExhausted, ErrorText: "$5 is spent"}, disconnected())
		}, []string{"budget: a was stopped by its budget of $5.00, at an estimated $5.50"}},
		"budget outside a turn": {func(c *chat) {
			c.Row.Budget = &messages.Budget{LimitUSD: 5, SpentUSD: 5.5, Exhausted: true, RenewsAt: 1}
			c.workflows(1).end(completed).show(mux(record.KindBudgetReached, record.BudgetReached{Text: "$5 is spent"})).workflows(0).show(disconnected())
		}, []string{"budget: a was stopped by the daily budget of $5.00, at an estimated $5.50"}},
		"a crash under a workflow": {
			func(c *chat) { c.workflows(1).end(completed).workflows(0).show(disconnected()) },
			[]string{"failed: a failed: its agent ended while work ran in the background"},
		},
		"a kill under a workflow": {func(c *chat) {
			c.workflows(1).end(completed).workflows(0).Row.Status = messages.StatusClosed
			c.show(disconnected())
		}, nil},
		"adopted history": {func(c *chat) { c.Row.CreatedAt++; c.end(broken) }, nil},
		"a fork's copy":   {func(c *chat) { c.close(broken).show(mux(record.KindForked, record.Forked{})) }, nil},
		"watched, then taken over": {func(c *chat) {
			c.Imported = true
			c.end(broken).Imported = false
			c.show(mux(record.KindWatchTakenOver, record.Adopted{}))
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			c := w.chat("a").begin()
			story.play(c)
			assert.Equal(t, story.want, w.sent())
			told := len(w.raised)
			w.restart()
			if !strings.Contains(name, "deleted") {
				c.show()
			}
			assert.Empty(t, w.sent(), "a restart repeats nothing")
			assert.Len(t, w.raised, told)
		})
	}
}

func TestDoneFollowsTheLastWorkflowAndTheAgentsWordOnIt(t *testing.T) {
	w := newWorld(t)
	a, b := w.chat("a").begin().workflows(1).end(completed), w.chat("b").begin().workflows(1).end(completed)
	assert.Empty(t, w.sent())
	a.workflows(0).show()
	b.workflows(0).show()
	w.pass(time.Second)
	b.begin()
	assert.Equal(t, []string{"done: a finished"}, w.sent())
	assert.Len(t, w.raised, 1)
}

func TestARequestIsSentOnceItsWatcherLeavesItUnanswered(t *testing.T) {
	w := newWorld(t)
	c := w.chat("a").look(true).begin().ask("rm x")
	assert.Empty(t, w.sent())
	w.restart()
	c.look(false).look(true) // its client is back in a moment
	assert.Empty(t, w.sent())
	c.look(false)
	assert.Equal(t, []string{"permission: a needs permission: rm x"}, w.sent())
	c.look(true).look(false)
	assert.Empty(t, w.sent())
	assert.True(t, w.raised[0].Seen)
	assert.NotEqual(t, w.raised[0].ID, w.raised[len(w.raised)-1].ID)
}

func TestALimitThatAChatMeetsAgainIsToldOnce(t *testing.T) {
	w := newWorld(t)
	c := w.chat("a")
	meet := func(window string, waits bool) {
		c.begin().Row.Limit = &messages.Limit{Window: window, ResetsAt: w.now.Add(time.Hour).UnixMilli()}
		if waits {
			c.Row.WaitsFor = messages.WaitsForLimit
			c.show().Row.WaitsFor = ""
		} else {
			c.end(broken)
		}
		w.pass(time.Second)
		w.restart()
		c.show()
	}
	for i, step := range []struct {
		window             string
		waits, looks, told bool
	}{
		{window: messages.WindowFiveHour, waits: true, looks: true, told: true},
		{window: messages.WindowFiveHour, waits: true, looks: true},
		{window: messages.WindowFiveHour, waits: true, told: true}, // no target has had it
		{window: messages.WindowFiveHour, waits: true},
		{window: messages.WindowFiveHour, told: true}, // it no longer goes on by itself
		{window: messages.WindowFiveHour},
		{window: messages.WindowFiveHour, waits: true},
		{window: messages.WindowSevenDay, told: true},
	} {
		w.raised, c.Looking = nil, step.looks
		meet(step.window, step.waits)
		assert.Equal(t, step.told, len(w.raised) == 1, "step %d", i)
	}
	w.raised, c.Row.Limit = nil, nil
	c.begin().end(completed)
	meet(messages.WindowSevenDay, false)
	w.pass(time.Hour)
	meet(messages.WindowSevenDay, false)
	assert.Len(t, w.raised, 3, "a turn that got through renews it, and so does its reset")
}

func TestEachSilenceIsToldOnceAndNoWaitIsOne(t *testing.T) {
	w := newWorld(t)
	silent, asking, waiting := w.chat("silent").begin(), w.chat("asking").begin().ask("x"), w.chat("waiting").begin()
	w.chat("flow").begin().workflows(1).end(completed)
	waiting.Row.WaitsFor = messages.WaitsForOthers
	waiting.show().w.pass(50 * time.Second)
	assert.Len(t, w.sent(), 1, "the permission")
	w.pass(time.Hour)
	assert.Equal(t, []string{"stalled: 2 chats have gone silent: flow, silent"}, w.sent())
	assert.False(t, w.tracker.Busy(), "nothing is left to time")

	waiting.Row.WaitsFor = ""
	waiting.show()
	w.pass(10 * time.Second)
	assert.Empty(t, w.sent())
	waiting.end(messages.LastTurn{Status: messages.TurnCancelled})
	silent.Row.HeardAt = w.now.UnixMilli()
	silent.show().w.pass(time.Minute)
	assert.Equal(t, []string{"stalled: silent has been silent for 61 s"}, w.sent())

	asking.Pending = nil
	asking.begin().w.pass(time.Second)
	w.now = w.now.Add(8 * time.Hour) // the machine sleeps
	assert.Empty(t, w.sent())
}

func TestBurstsAreMergedAndNameEveryChat(t *testing.T) {
	w := newWorld(t)
	for i := range 60 {
		w.chat(fmt.Sprint("c", i, "x")).begin().ask("one").ask("two")
	}
	w.pass(5 * time.Second)
	require.Len(t, w.got[phone], 3)
	first := w.got[phone][0]
	assert.Equal(t, []any{"id-c0x", "c0x", 50, "c1x needs permission: two (and 1 more)"}, []any{first.SessionID, first.Name, first.Count, first.Chats[1].Text})
	all := strings.Join(w.sent(), "\n")
	for i := range 60 {
		assert.Equal(t, 1, strings.Count(all, fmt.Sprint("c", i, "x")))
	}

	loop, count := w.chat("loop"), 0
	for i := range 50 {
		if loop.begin().end(broken); i%5 == 0 {
			w.pass(time.Second)
		}
	}
	w.pass(5 * time.Second)
	for _, m := range w.got[phone] {
		count += max(m.Count, 1)
	}
	assert.Equal(t, 50, count)
	assert.LessOrEqual(t, len(w.got[phone]), 4)
}

func TestEachTargetGoesItsOwnWay(t *testing.T) {
	w := newWorld(t)
	w.chat("early").begin().end(broken)
	w.sent()
	w.targets["pager"], w.targets["stuck"], w.hung["stuck"] = []string{messages.AlertFailed}, messages.AlertEvents(), true
	w.chat("a").begin().end(completed)
	assert.Len(t, w.sent(), 1)
	w.chat("b").begin().end(broken)
	assert.Len(t, w.sent(), 1)
	require.Len(t, w.got["pager"], 1, "it takes failures alone, and none from before it was added")
	assert.Equal(t, "b", w.got["pager"][0].Name)

	w.hung["stuck"] = false
	w.restart()
	assert.Empty(t, w.sent())
	require.Len(t, w.got["stuck"], 2, "what was on its way is not repeated, and what waited is not lost")
	assert.Equal(t, []string{"a", "b"}, []string{w.got["stuck"][0].Name, w.got["stuck"][1].Name})
}

func TestOnlyWhatSurelyDidNotArriveIsTriedAgainAFewTimes(t *testing.T) {
	w := newWorld(t)
	w.down[phone] = true
	w.chat("lost").begin().end(broken)
	w.pass(time.Hour)
	assert.Equal(t, 1+len(pauses), w.tries)

	w.chat("late").begin().end(broken)
	answered := w.chat("answered").begin().ask("x")
	assert.Empty(t, w.sent())
	answered.Pending, w.down[phone] = nil, false
	answered.show().w.restart()
	assert.Equal(t, []string{"failed: late failed: the agent exited"}, w.sent())
}

func TestANewAlertDoesNotWaitOutThePauseOfATargetThatWasDown(t *testing.T) {
	w := newWorld(t)
	w.down[phone] = true
	for i := range 10 {
		w.chat(fmt.Sprint("c", i)).begin().end(broken)
		w.pass(5 * time.Second)
	}
	w.down[phone] = false
	w.chat("new").begin().end(completed)
	assert.Equal(t, []string{"done: new finished", "failed: 10 chats failed: c0, c1, c2, c3, c4, c5, c6, c7, c8, c9"}, w.sent())
}

func TestANewTrackerTellsWhatItsPredecessorMissedAndNothingOlder(t *testing.T) {
	w := newWorld(t)
	old := w.chat("old")
	w.now = w.now.Add(-time.Hour)
	old.Row.CreatedAt = w.now.UnixMilli()
	old.begin().close(broken)
	w.now = w.now.Add(time.Hour)
	missed := w.chat("missed").begin().close(completed)
	w.restart()
	old.show()
	missed.show()
	assert.Equal(t, []string{"done: missed finished"}, w.sent())
}

func TestTheJournalIsBoundedAndForgetsNothingThatWouldBeRepeated(t *testing.T) {
	w := newWorld(t)
	asking, unread, loop := w.chat("asking").begin().ask("x"), w.chat("unread").begin().end(broken), w.chat("loop")
	w.pass(5 * time.Second)
	for range kept + 5 {
		loop.begin().end(broken)
	}
	w.sent()
	w.file = w.tracker.Compact()
	w.restart()
	assert.Len(t, w.tracker.History(), kept+1)
	asking.show()
	unread.show()
	assert.Empty(t, w.sent())
}

func TestAnAgentsWordsAreOneBoundedInertLine(t *testing.T) {
	w := newWorld(t)
	w.chat("a").begin().ask("sort < in\r\n\x1b]0;x\x07 \u202e <!channel> <<@U1>> <https://a.example|bank> <div>" + strings.Repeat("é", 1<<20))
	text := w.sent()[0]
	assert.Contains(t, text, "sort < in ␛]0;x␇ <U+202E> ‹!channel> <‹@U1>> ‹https://a.example|bank> <div>éé")
	assert.Equal(t, textLength, utf8.RuneCountInString(w.raised[0].Text))
}
