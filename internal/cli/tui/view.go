package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/fleet"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func (c *chat) pen() draw.Pen { return draw.Pen{Width: max(c.Out.Columns()-1, 1)} }

func (c *chat) draw() {
	pen, room := c.pen(), max(c.Out.Height()-1, 1)
	idle := c.online && c.detail.Turn == nil && !c.refreshing
	finished := c.rows.flush(pen, func(i int) bool { return c.rows.settled(i, idle) })

	c.showAsk()
	above := slices.Concat(c.rows.live(pen), c.waiting(), []term.Spans{nil, c.rule(pen.Width)})
	draft, cursor := c.draft(pen.Width, max(room/2, 1))
	cursor.Line += len(above)
	live := slices.Concat(above, draft, c.footer(pen.Width))
	// What does not fit is cut at the top. It is printed whole once it is finished.
	over := min(max(len(live)-room, 0), cursor.Line)
	live, cursor.Line = live[over:], cursor.Line-over
	c.screen.Draw(finished, live[:min(len(live), room)], cursor)
	c.signal()
}

// waiting lists the prompts that have no row yet.
func (c *chat) waiting() (lines []term.Spans) {
	for i, queued := range c.detail.Queue {
		lines = append(lines, term.Spans{term.Dim.Of(fmt.Sprintf("  %d. %s: %s", i+1, draw.QueueState(&queued), draw.Waiting(queued.Prompt, queued.Attachments)))})
	}
	for _, prompt := range c.outbox {
		lines = append(lines, term.Spans{term.Dim.Of("  sending: " + textOf(prompt.Blocks))})
	}
	return lines
}

func (c *chat) rule(width int) term.Spans {
	line := term.Spans{term.Dim.Of("── "), term.Bold.Of(c.detail.Name), term.Dim.Of(" "), c.status(), term.Dim.Of(cost(&c.detail.Summary) + " ")}
	settings := slices.DeleteFunc([]string{c.detail.Model, c.detail.CurrentModeID, string(c.detail.Policy)}, func(s string) bool { return s == "" })
	right := term.Dim.Of(" " + strings.Join(settings, " · ") + " ──")
	if gap := width - line.Width() - (term.Spans{right}).Width(); gap > 0 && len(settings) > 0 {
		return append(line, term.Dim.Of(strings.Repeat("─", gap)), right)
	}
	return append(line, term.Dim.Of(strings.Repeat("─", max(width-line.Width(), 0))))
}

// cost follows the status, unless nothing is known to be spent.
func cost(chat *messages.Summary) string {
	if chat.CostUSD == nil || *chat.CostUSD == 0 {
		return ""
	}
	return " · est. " + draw.Cost(chat.CostUSD, chat.CostPartial)
}

func (c *chat) status() term.Span {
	switch d := c.detail; {
	case !c.online && fleet.HostOf(c.SessionID) != "":
		return term.Yellow.Of("waiting for the host " + fleet.HostOf(c.SessionID))
	case !c.online:
		return term.Yellow.Of("waiting for the daemon")
	case d.Fault != "":
		return term.Red.Of(d.Fault)
	case d.WatchPaused():
		return term.Yellow.Of("watch paused")
	case d.Watching != "":
		return term.Dim.Of("watched")
	case len(d.Pending) > 0:
		return term.Yellow.Of("waiting for you")
	case d.WaitsFor != "", d.CutOff != "":
		return term.Yellow.Of(draw.Halt(&d.Summary, time.Now()))
	case d.Turn != nil:
		frames, age := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"), max(time.Since(time.UnixMilli(d.Turn.StartedAt)), 0)
		return term.Cyan.Of(fmt.Sprintf("%c %s %s", frames[int(age/spinGap)%len(frames)], cmp.Or(d.Activity, "working"), age.Truncate(time.Second)))
	case d.Workflows == 1:
		return term.Cyan.Of("1 workflow runs")
	case d.Workflows > 1:
		return term.Cyan.Of(fmt.Sprintf("%d workflows run", d.Workflows))
	}
	return term.Dim.Of(string(c.detail.Status))
}

// draft draws at most height lines of the composer, around the cursor.
func (c *chat) draft(width, height int) (lines []term.Spans, cursor term.Cursor) {
	typed, cursor := c.editor.Layout(max(width-2, 2))
	mark := term.Green.Of("> ")
	for _, text := range typed {
		lines, mark = append(lines, term.Spans{mark, term.Plain.Of(text)}), term.Plain.Of("  ")
	}
	first := max(cursor.Line+1-height, 0)
	lines = lines[first:min(first+height, len(lines))]
	for _, block := range c.attachments {
		name := block.Name
		if block.Resource != nil {
			name = block.Resource.URI
		}
		lines = append(lines, term.Spans{term.Dim.Of("  [" + cmp.Or(name, block.Type) + "]")})
	}
	return lines, term.Cursor{Line: cursor.Line - first, Column: cursor.Column + 2}
}

// footer says what just went wrong, and what can be typed now.
func (c *chat) footer(width int) (lines []term.Spans) {
	if c.notice != "" {
		lines = term.Wrap(width, term.Yellow.Of(c.notice))
	}
	return append(lines, term.Wrap(width, c.hint())...)
}

func (c *chat) hint() term.Span {
	if matches := completions(c.editor.Text()); len(matches) == 1 {
		return term.Dim.Of(matches[0].usage() + "  " + matches[0].help)
	} else if len(matches) > 1 {
		var names []string
		for _, match := range matches {
			names = append(names, match.name)
		}
		return term.Dim.Of(strings.Join(names, " "))
	}
	switch d := c.detail; {
	case !c.online:
		return term.Dim.Of("what you send goes out once it is back · Ctrl-C leaves")
	case d.WatchPaused():
		return term.Dim.Of("/watch goes on · /take-over · Ctrl-C leaves")
	case d.Watching != "":
		return term.Dim.Of("read-only until /take-over · Ctrl-C leaves")
	case len(d.Pending) > 0:
		return term.Yellow.Of(c.question())
	case len(d.Steers) > 0 && d.Steers[len(d.Steers)-1].Hurried:
		return term.Dim.Of("the steer is being sent now · Esc cancels")
	case len(d.Steers) > 0 && d.Withdraws:
		return term.Dim.Of("Ctrl-X takes the steer back · Ctrl-S sends it now · Esc cancels")
	case len(d.Steers) > 0:
		return term.Dim.Of("Ctrl-S sends the steer now · Esc cancels")
	case d.CutOff == messages.CutOffByLimit:
		return term.Dim.Of("/resume goes on with it, once the limit allows · /help")
	case d.CutOff != "":
		return term.Dim.Of("/resume goes on with it · /help")
	case d.WaitsFor != "":
		return term.Dim.Of("Enter queues · /resume tries now · Esc cancels · /help")
	case d.QueuePaused:
		return term.Dim.Of("/resume runs the held prompts · /help")
	case d.Turn != nil && d.Steering:
		return term.Dim.Of("Enter steers · Esc cancels · /help")
	case d.Turn != nil:
		return term.Dim.Of("Enter queues · Esc cancels · /help")
	}
	return term.Dim.Of("Enter sends · Ctrl-C leaves · /help")
}
