// Package draw turns the rows of a transcript into lines for a terminal or a pipe.
package draw

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// leastWidth keeps deeply nested text readable.
const leastWidth = 10

// Pen says how rows are drawn.
type Pen struct {
	// Width is where lines wrap. At 0 they do not.
	Width int
	// Whole leaves long results and diffs unfolded.
	Whole bool
}

// Row draws one row.
func (p Pen) Row(row messages.Row) []term.Spans {
	if row.Cut {
		row.Cut = false
		return append(p.Row(row), p.wrap(term.Yellow.Of("… cut, since it is too large; show --whole prints all of it"))...)
	}
	if row.Subagent != "" {
		row.Subagent = ""
		return hang(term.Dim.Of("  ┆ "), term.Dim.Of("  ┆ "), p.narrower(4).Row(row))
	}
	switch {
	case row.Prompt != nil:
		return p.prompt(row.Prompt)
	case row.Work != nil && row.Tool != nil:
		return append(p.work(row.Work), indent(p.narrower(2).body(row.Tool))...)
	case row.Work != nil:
		return p.work(row.Work)
	case row.Tool != nil:
		return p.tool(row.Tool)
	case row.Permission != nil:
		return p.permission(row.Permission)
	}
	switch row.Kind {
	case messages.RowReply:
		if row.Text == "" {
			return p.pictures(row.Images)
		}
		return append(p.prose(row.Markdown, row.Text), p.pictures(row.Images)...)
	case messages.RowThought:
		return p.item(term.Dim.Of("∴ "), term.Dim.Of(strings.TrimSpace(row.Text)))
	case messages.RowPlan:
		return p.plan(row.Plan)
	case messages.RowWarning:
		return p.item(term.Yellow.Of("! "), term.Yellow.Of(row.Text))
	case messages.RowFailure:
		return p.item(term.Red.Of("✗ "), term.Red.Of(row.Text))
	}
	return p.item(term.Dim.Of("· "), term.Dim.Of(row.Text))
}

// Apart reports whether a blank line belongs between two rows. before is empty at the start.
func Apart(before, row messages.Row) bool {
	prose := func(r messages.Row) bool {
		return r.Subagent == "" && (r.Kind == messages.RowPrompt || r.Kind == messages.RowReply)
	}
	return before.Kind != "" && (prose(before) || prose(row))
}

func (p Pen) prose(nodes []messages.Node, text string) []term.Spans {
	if len(nodes) == 0 {
		return p.wrap(term.Plain.Of(strings.TrimRight(text, "\n")))
	}
	return p.markdown(nodes, false)
}

func (p Pen) prompt(prompt *messages.PromptRow) (lines []term.Spans) {
	for _, part := range prompt.Parts {
		switch part.Kind {
		case "person":
			lines = append(lines, p.item(term.Green.Of("> "), term.Bold.Of(strings.TrimRight(part.Body, "\n")))...)
		case "agent":
			lines = append(lines, p.item(term.Cyan.Of("╭ "), term.Dim.Of("from "), term.Bold.Of(term.Line(transcript.Byline(part))))...)
			lines = append(lines, hang(term.Cyan.Of("│ "), term.Cyan.Of("│ "), p.narrower(2).prose(part.Markdown, part.Body))...)
		default:
			lines = append(lines, p.item(term.Dim.Of("· "), term.Dim.Of(part.Body))...)
		}
	}
	var notes []string
	for _, image := range prompt.Images {
		notes = append(notes, "["+cmp.Or(image.Name, "image")+"]")
	}
	for _, file := range prompt.Files {
		notes = append(notes, "["+file+"]")
	}
	if prompt.Steer == "unread" {
		notes = append(notes, "◷ not read yet")
	}
	if notes != nil {
		lines = append(lines, p.item(term.Plain.Of("  "), term.Dim.Of(strings.Join(notes, " ")))...)
	}
	return lines
}

func mark(status string) term.Span {
	switch status {
	case "completed", "allowed":
		return term.Green.Of("✓ ")
	case "failed", "rejected", messages.WorkDisconnected:
		return term.Red.Of("✗ ")
	case "cancelled":
		return term.Yellow.Of("⊘ ")
	case messages.ToolUnfinished:
		return term.Dim.Of("◌ ")
	}
	return term.Cyan.Of("• ")
}

func (p Pen) work(work *messages.WorkRow) []term.Spans {
	kind, notes := "subagent", work.State
	if work.Kind == "workflow" {
		kind = work.Kind
	}
	if agents := work.Agents; agents != nil {
		notes += fmt.Sprintf(", %d of %d agents done", agents.Done, agents.Started+agents.Queued)
	}
	if work.Reason != "" {
		notes += ": " + work.Reason
	}
	return p.item(mark(work.State), term.Plain.Of(kind+" "+cmp.Or(work.Name, work.Task)), term.Dim.Of(" ("+notes+")"))
}

func (p Pen) plan(entries []messages.PlanEntry) (lines []term.Spans) {
	boxes := map[string]term.Span{"completed": term.Green.Of("[x] "), "in_progress": term.Cyan.Of("[>] ")}
	for _, entry := range entries {
		lines = append(lines, p.item(cmp.Or(boxes[entry.Status], term.Dim.Of("[ ] ")), term.Plain.Of(entry.Content))...)
	}
	return lines
}

func (p Pen) narrower(columns int) Pen {
	if p.Width > 0 {
		p.Width = max(p.Width-columns, leastWidth)
	}
	return p
}

func (p Pen) wrap(text ...term.Span) []term.Spans { return term.Wrap(p.Width, text...) }

// item wraps text beside a mark.
func (p Pen) item(mark term.Span, text ...term.Span) []term.Spans {
	return marked(mark, p.narrower(term.Spans{mark}.Width()).wrap(text...))
}

func marked(mark term.Span, lines []term.Spans) []term.Spans {
	return hang(mark, blank(term.Spans{mark}.Width()), lines)
}

func blank(columns int) term.Span { return term.Plain.Of(strings.Repeat(" ", columns)) }

func indent(lines []term.Spans) []term.Spans { return marked(term.Plain.Of("  "), lines) }

func hang(first, rest term.Span, lines []term.Spans) []term.Spans {
	for i, line := range lines {
		lines[i], first = append(term.Spans{first}, line...), rest
	}
	return lines
}
