package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/ask"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/store/record"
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

// work shows a record of a turn.
func (v *view) work(rec *messages.Record) {
	if v.thinking && rec.Kind != record.KindThoughtChunk {
		v.thinking = false
		v.to.EndLine()
	}
	if v.activity == "" && rec.Dir == record.DirIn && ofSubagent(rec) {
		defer func() { v.activity = "" }() // work in the background is no turn
	}
	switch rec.Kind {
	case record.KindTurnStarted, record.KindMessageChunk:
		v.activity = "working"
	case record.KindSubagentSpawned, record.KindSubagentProgress, record.KindSubagentState:
		v.subagent(rec)
	case record.KindUserMessage, record.KindQueued, record.KindSteerRead, record.KindSteerWithdrawn:
		v.steer(rec)
	case record.KindTurnResult:
		v.activity = ""
		clear(v.tools)
	case record.KindThoughtChunk:
		v.think(rec)
	case record.KindToolCall, record.KindToolCallUpdate:
		v.tool(rec)
	case record.KindPlan:
		v.plan(rec)
	case record.KindPermissionAuto:
		if auto := jsonx.Lenient[record.PermissionAuto](rec.Msg); !ask.Allows(auto.Request, auto.OptionID) {
			v.line(term.Yellow, "denied by the policy %s: %s", auto.Policy, ask.Subject(auto.Request))
		}
	}
}

// steer shows a message sent into the turn, and later its fate.
func (v *view) steer(rec *messages.Record) {
	message := jsonx.Lenient[record.Message](rec.Msg)
	text, unread := v.steers[message.PromptID]
	delete(v.steers, message.PromptID)
	fate := func(what string) { v.line(term.Dim, "↳ %s", strings.TrimSuffix("steer "+what+": "+text, ": ")) }
	switch {
	case message.Steer:
		v.steers[message.PromptID] = term.Fit(term.Line(promptText(message)), 60)
		if v.to != nil {
			v.to.Println(term.Green.Of("↳ "+sender(message)+"steer: "), term.Bold.Of(promptText(message)))
			v.apart = true
		}
	case rec.Kind == record.KindSteerRead:
		fate("read")
	case rec.Kind == record.KindSteerWithdrawn:
		fate("withdrawn")
	case rec.Kind == record.KindQueued && unread:
		fate("not read")
	}
}

// warn tells of what must not pass unseen, however quiet the command is.
func (v *view) warn(rec *messages.Record) {
	switch rec.Kind {
	case record.KindContextLost:
		v.note(term.Yellow, "context lost: the agent does not remember the earlier turns (%s)", jsonx.Lenient[record.ContextLost](rec.Msg).Reason)
	case record.KindFailover:
		if move := jsonx.Lenient[record.Failover](rec.Msg); move.Back {
			v.note(term.Yellow, "failover: back to %s, since %s failed too (%s)", move.To, move.From, move.Reason)
		} else {
			v.note(term.Yellow, "failover: from %s to %s (%s)", move.From, move.To, move.Reason)
		}
	case record.KindSkipped:
		v.note(term.Yellow, "skipped: %s", jsonx.Lenient[record.Diagnostic](rec.Msg).Text)
	case record.KindRetry:
		retry := jsonx.Lenient[record.Retry](rec.Msg)
		delay := (time.Duration(retry.DelayMs) * time.Millisecond).Round(100 * time.Millisecond)
		v.note(term.Yellow, "retry %d of %d in %s: %s", retry.Attempt, retry.MaxAttempts, delay, retry.Error)
	}
}

func (a *app) warnLagged(lagged *messages.Lagged) {
	if lagged.Dropped > 0 { // a restored link has lost none
		a.note(term.Yellow, "skipped: %s too large to send", count(lagged.Dropped, "record"))
	}
}

// think shows thoughts only where colour tells them from the reply.
func (v *view) think(rec *messages.Record) {
	v.activity = "thinking"
	update, _ := record.ParseUpdate(rec.Kind, rec.Msg)
	if v.to == nil || !v.to.Coloured() || update.Subagent != "" {
		return
	}
	if !v.thinking {
		v.thinking = true
		v.to.EndLine()
	}
	v.to.Print(term.Dim.Of(update.Text))
}

func (v *view) tool(rec *messages.Record) {
	update, _ := record.ParseUpdate(rec.Kind, rec.Msg)
	call := jsonx.Lenient[messages.ToolCall](update.Body)
	title := term.Fit(term.Line(cmp.Or(call.Title, v.tools[call.ToolCallID], call.Kind, "tool")), 200)
	indent := ""
	if update.Subagent != "" {
		indent = "  "
	}
	if _, shown := v.tools[call.ToolCallID]; rec.Kind == record.KindToolCall && !shown {
		v.line(term.Cyan, "%s• %s", indent, title)
	}
	v.tools[call.ToolCallID], v.activity = title, title
	if call.Status == "failed" && !v.cancelling {
		v.line(term.Red, "%s✗ %s", indent, strings.TrimSuffix(title+": "+term.Fit(term.Line(toolText(call)), 200), ": "))
	}
	if call.Status == "failed" || call.Status == "completed" {
		delete(v.tools, call.ToolCallID)
		v.activity = "working"
	}
}

// toolContent is one part of a tool call's content: a block, or a diff.
type toolContent struct {
	Type    string         `json:"type"`
	Content messages.Block `json:"content"`
	Path    string         `json:"path"`
	OldText string         `json:"oldText"`
	NewText string         `json:"newText"`
}

func toolText(call messages.ToolCall) string {
	for _, part := range jsonx.Lenient[[]toolContent](call.Content) {
		if part.Content.Text != "" {
			return part.Content.Text
		}
	}
	return ""
}

func (v *view) plan(rec *messages.Record) {
	update, _ := record.ParseUpdate(rec.Kind, rec.Msg)
	plan := jsonx.Lenient[struct {
		Entries []struct {
			Content string `json:"content"`
			Status  string `json:"status"`
		} `json:"entries"`
	}](update.Body)
	for _, entry := range plan.Entries {
		mark := cmp.Or(map[string]string{"completed": "x", "in_progress": ">"}[entry.Status], " ")
		v.line(term.Dim, "  [%s] %s", mark, entry.Content)
	}
}
