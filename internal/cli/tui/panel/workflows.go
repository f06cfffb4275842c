package panel

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/follow"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/tui"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

type workflows struct {
	sheet
	reading reading[messages.WorkflowList]
	// list is nil until the first answer.
	list   *messages.WorkflowList
	picker picker
	// doomed is the one that the person is asked about, wherever the list moves it meanwhile.
	doomed *messages.Workflow
	// notice lasts until the next key.
	notice term.Span
	typing tui.Typing
}

// Workflows lists those of every chat, the running ones first, and stops one.
func Workflows(host Host) Panel {
	w := &workflows{sheet: sheet{Host: host}}
	asking := func() bool { return w.doomed != nil }
	w.actions = slices.Concat([]action{
		on(w.stop, "y").labelled("y", "stop it").when(asking),
		on(func() {}, "n", "esc", "ctrl+c").labelled("Esc", "keep it").when(asking),
		on(func() { w.doomed = w.chosen() }, "x").labelled("x", "stop").when(func() bool { return !asking() && w.canStop() }),
	}, only(func() bool { return !asking() && w.chosen() != nil }, append(
		moves(&w.picker.window, func(by int) { w.picker.pick(w.picker.at+by, len(w.list.Workflows)) }, "select"),
		on(func() { w.close(Outcome{SessionID: w.chosen().SessionID}) }, "enter").labelled("Enter", "go to its chat"),
	)), []action{w.closing("q")})
	w.every(time.Second, w.load) // which moves the clocks, and subscribes again after a restart
	return w
}

func (*workflows) Title() string { return "Workflows" }

func (w *workflows) Update(msg tea.Msg) {
	pressed, ok := msg.(tea.KeyPressMsg)
	if !ok || w.typing.Takes(pressed) {
		return
	}
	w.notice = term.Span{}
	asked := w.doomed != nil
	if !w.press(pressed) && tui.Types(pressed) {
		w.typing.Begin()
	}
	if asked {
		w.doomed = nil
	}
}

func (w *workflows) Hear(event messages.Event) {
	if _, changed := event.(*messages.WorkflowsChanged); changed {
		w.load()
	}
}

func (w *workflows) load() {
	w.reading.ask(&w.sheet, messages.ListWorkflows{IncludeEnded: true, Subscribe: true}, func(list *messages.WorkflowList) {
		before := w.chosen()
		w.list = list
		w.picker.pick(slices.IndexFunc(list.Workflows, func(other messages.Workflow) bool {
			return before != nil && other.SubagentID == before.SubagentID
		}), len(list.Workflows))
	})
}

func (w *workflows) chosen() *messages.Workflow {
	if w.list == nil || len(w.list.Workflows) == 0 {
		return nil
	}
	return &w.list.Workflows[w.picker.at]
}

func (w *workflows) canStop() bool {
	return w.chosen() != nil && w.chosen().State == messages.WorkRunning
}

func (w *workflows) stop() {
	if w.Link.Daemon() == nil { // a stop that came much later would be a surprise
		w.notice = term.Red.Of("not stopped: the daemon is away")
		return
	}
	follow.Ask(w.Link, messages.StopWorkflow{SessionID: w.doomed.SessionID, SubagentID: w.doomed.SubagentID}, func(_ *messages.Empty, err error) {
		if err != nil {
			w.notice = term.Red.Of("not stopped: " + explain(err))
		}
	})
}

func (w *workflows) View(width, height int) ([]term.Spans, *tea.Position) {
	trouble := w.reading.trouble(&w.sheet, width)
	switch {
	case w.list == nil:
		return trouble, nil
	case len(w.list.Workflows) == 0:
		return slices.Concat(say(term.Plain, "No workflow has run since the daemon started.", width),
			say(term.Yellow, draw.Missing("workflows", w.list.Unreachable), width), trouble), nil
	}
	rows := draw.WorkflowRows(w.list.Workflows, false)
	notes := rows[w.picker.at][len(rows[0])-1]
	for i := range rows {
		rows[i] = rows[i][1:] // nobody types an id here
	}
	table := w.Out.Lines(draw.WorkflowHeader()[1:], rows)
	remark := cmp.Or(w.notice, notes)
	if w.doomed != nil {
		remark = term.Yellow.Of(fmt.Sprintf("Stop %s in %s? y stops it.", term.Fit(w.doomed.Name, width/2), term.Fit(w.doomed.ChatName, width/2)))
	}
	foot := slices.Concat(say(remark.Style, remark.Text, width), say(term.Dim, draw.Tally(w.list.Workflows, w.list.Unreachable), width), trouble)
	return stack(height, []term.Spans{beside(false, table[0])}, func(height int) []term.Spans {
		return w.picker.show(len(rows), height, func(from, to int) []term.Spans { return table[1:][from:to] })
	}, foot), nil
}
