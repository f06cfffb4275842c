package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/visible"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// view shows what an agent does besides replying.
type view struct {
	*app
	// to is nil when only warnings are wanted.
	to *term.Stream
	// activity labels the sign of life. It is empty while no turn runs.
	activity  string
	tools     map[string]string // the titles of the calls that have not ended
	subagents map[string]*subagent
	steers    map[string]string // how the unread ones begin
	thinking  bool
	// cancelling hides the failures of the tools that a cancel cuts short.
	cancelling bool
	// apart is set while a line of the view's own has ended the reply's paragraph.
	apart bool
	// lastResult is the id of a result that is logged like a steer, but is none.
	lastResult string
	// lastCut is the seq of the latest record that came cut, and so was not lost.
	lastCut int64
}

func (a *app) newView(to *term.Stream) *view {
	return &view{app: a, to: to, tools: map[string]string{}, subagents: map[string]*subagent{}, steers: map[string]string{}}
}

func (v *view) line(style term.Style, format string, args ...any) {
	if v.to != nil {
		v.to.Println(style.Of(term.Line(fmt.Sprintf(format, args...))))
		v.apart = true
	}
}

// say prints a piece of the reply. A pipe gets it as it is.
func (v *view) say(text string) {
	if v.apart && v.Out.IsTerminal() && v.to.IsTerminal() {
		text = strings.TrimLeft(text, "\n")
	}
	v.apart = v.apart && text == ""
	v.Out.Print(term.Plain.Of(text))
}

// work shows what a record of a turn means, but for the words of the reply.
func (v *view) work(m transcript.Meaning) {
	if said, _ := m.Fact.(transcript.Said); v.thinking && !said.Thought {
		v.thinking = false
		v.to.EndLine()
	}
	if v.activity == "" && m.Subagent != "" {
		defer func() { v.activity = "" }() // work in the background is no turn
	}
	switch fact := m.Fact.(type) {
	case transcript.TurnBegan:
		v.activity = "working"
	case transcript.TurnEnded:
		v.activity = ""
		clear(v.tools)
	case transcript.Paused:
		v.activity = "working"
		if fact != "" {
			v.activity = "waiting"
		}
	case transcript.Busy:
		v.activity = cmp.Or(string(fact), "working")
	case transcript.Said:
		v.said(fact, m.Subagent)
	case transcript.Called:
		v.tool(&fact, m.Subagent)
	case transcript.Planned:
		for _, entry := range fact {
			mark := cmp.Or(map[string]string{"completed": "x", "in_progress": ">"}[entry.Status], " ")
			v.line(term.Dim, "  [%s] %s", mark, entry.Content)
		}
	case transcript.Worked:
		v.worked(fact)
	case transcript.Prompted:
		if fact.Result != nil && fact.Result.Read {
			v.result(record.Message(fact))
		} else if fact.Steer {
			v.steer(record.Message(fact))
		}
	case transcript.SteerEnded:
		if fact.PromptID != v.lastResult {
			v.steerEnded(fact.PromptID, fact.Fate())
		}
	case transcript.Queued:
		if _, unread := v.steers[fact.PromptID]; unread {
			v.steerEnded(fact.PromptID, "not read")
		}
	case transcript.Ruled:
		if !transcript.Allows(fact.Request, fact.OptionID) {
			v.line(term.Yellow, "denied by the policy %s: %s", fact.Policy, ask.Subject(fact.Request))
		}
	}
	v.warn(m.Remark)
}

// steer shows a message sent into the turn.
func (v *view) steer(message record.Message) {
	v.steers[message.PromptID] = promptLine(message, 60)
	if v.to != nil {
		v.to.Println(term.Green.Of("↳ "+sender(message)+"steer: "), term.Bold.Of(promptText(message)))
		v.apart = true
	}
}

// result shows a helper's result that the model has read in the course of its turn.
func (v *view) result(message record.Message) {
	v.lastResult = message.PromptID
	if v.to != nil {
		v.to.Println(term.Green.Of("↳ "+sender(message)+"result: "), term.Bold.Of(promptText(message)))
		v.apart = true
	}
}

func (v *view) steerEnded(promptID, fate string) {
	v.line(term.Dim, "↳ %s", strings.TrimSuffix("steer "+fate+": "+v.steers[promptID], ": "))
	delete(v.steers, promptID)
}

func (v *view) warn(remark transcript.Remark) {
	if remark.Tone == transcript.Urgent {
		v.note(term.Yellow, "%s", remark.Line)
	}
}

func (v *view) warnLagged(lagged *messages.Lagged) {
	if lagged.Dropped > 0 && (lagged.Seq == 0 || lagged.Seq != v.lastCut) { // a restored link has lost none
		v.note(term.Yellow, "skipped: %s too large to send", draw.Count(lagged.Dropped, "record"))
	}
}

// said shows thoughts only where colour tells them from the reply.
func (v *view) said(said transcript.Said, subagent string) {
	if !said.Thought {
		v.activity = "working"
		return
	}
	v.activity = "thinking"
	if v.to == nil || !v.to.Coloured() || subagent != "" {
		return
	}
	if !v.thinking {
		v.thinking = true
		v.to.EndLine()
	}
	v.to.Print(term.Dim.Of(said.Text))
}

func (v *view) tool(call *transcript.Called, subagent string) {
	title := term.Fit(term.Line(cmp.Or(call.Title, v.tools[call.ToolCallID], call.Kind, "tool")), 200)
	indent := ""
	if subagent != "" {
		indent = "  "
	}
	if _, shown := v.tools[call.ToolCallID]; call.Begins && !shown {
		v.line(term.Cyan, "%s• %s", indent, title)
	}
	v.tools[call.ToolCallID], v.activity = title, title
	if !transcript.Ended(call.Status) {
		return
	}
	delete(v.tools, call.ToolCallID)
	v.activity = "working"
	words := term.Fit(term.Line(visible.Uncoloured(call.FirstWords())), 200)
	switch {
	case call.Status == messages.ToolCompleted || v.cancelling:
	case call.Status == messages.ToolFailed:
		v.line(term.Red, "%s✗ %s", indent, strings.TrimSuffix(title+": "+words, ": "))
	case call.Status == messages.ToolRejected:
		v.line(term.Yellow, "%s✗ %s: %s", indent, title, cmp.Or(words, call.Status))
	default:
		v.line(term.Yellow, "%s⊘ %s (%s)", indent, title, call.Status)
	}
}
