// Package draw turns the rows of a transcript into lines for a terminal or a pipe.
package draw

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	resultLines = 8
	diffLines   = 40
	// leastWidth keeps deeply nested text readable.
	leastWidth = 10
)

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
	case row.Tool != nil:
		return p.tool(row.Tool)
	case row.Permission != nil:
		return p.permission(row.Permission)
	case row.Work != nil:
		return p.work(row.Work)
	}
	switch row.Kind {
	case messages.RowReply:
		return p.prose(row.Markdown, row.Text)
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
			lines = append(lines, p.item(term.Cyan.Of("╭ "), term.Dim.Of("from "), term.Bold.Of(term.Line(part.From)))...)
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
	}
	return term.Cyan.Of("• ")
}

func (p Pen) tool(tool *messages.ToolRow) []term.Spans {
	status, inner := tool.Status, p.narrower(2)
	body := inner.diffs(tool.Diffs)
	if p.Whole && len(tool.Diffs) == 0 && tool.Input != "" && tool.Input != tool.Title {
		body = inner.wrap(term.Dim.Of(tool.Input))
	}
	if result := tool.Result; result != nil && result.Text != "" {
		style := term.Dim
		if result.Error || status == "failed" {
			style, status = term.Red, "failed"
		}
		if style == term.Red || len(tool.Diffs) == 0 || p.Whole {
			body = append(body, inner.result(result, style)...)
		}
	}
	return append(p.item(mark(status), term.Plain.Of(cmp.Or(tool.Title, tool.Kind))), indent(body)...)
}

func (p Pen) result(result *messages.ToolResult, style term.Style) []term.Spans {
	var lines []term.Spans
	if len(result.Markdown) > 0 {
		lines = p.markdown(result.Markdown, true)
	} else {
		lines = p.wrap(style.Of(strings.TrimSuffix(result.Text, "\n")))
	}
	if result.Cut > 0 {
		return append(lines[:min(len(lines), resultLines)], term.Spans{term.Dim.Of("… more")})
	}
	return p.fold(lines, resultLines, 0)
}

func (p Pen) diffs(diffs []messages.FileDiff) (lines []term.Spans) {
	for _, diff := range diffs {
		if len(diffs) > 1 {
			lines = append(lines, p.wrap(term.Bold.Of(diff.Path))...)
		}
		var changes []term.Spans
		for _, line := range diff.Lines {
			changes = append(changes, p.wrap(diffStyle(line).Of(line))...)
		}
		lines = append(lines, p.fold(changes, diffLines, diff.Cut)...)
	}
	return lines
}

func diffStyle(line string) term.Style {
	switch {
	case strings.HasPrefix(line, "+"):
		return term.Green
	case strings.HasPrefix(line, "-"):
		return term.Red
	}
	return term.Dim
}

func (p Pen) fold(lines []term.Spans, most, hidden int) []term.Spans {
	if !p.Whole && len(lines) > most+1 {
		lines, hidden = lines[:most], hidden+len(lines)-most
	}
	if hidden > 0 {
		lines = append(lines, term.Spans{term.Dim.Of(fmt.Sprintf("… %d more lines", hidden))})
	}
	return lines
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
	return hang(mark, term.Plain.Of(strings.Repeat(" ", term.Spans{mark}.Width())), lines)
}

func indent(lines []term.Spans) []term.Spans { return marked(term.Plain.Of("  "), lines) }

func hang(first, rest term.Span, lines []term.Spans) []term.Spans {
	for i, line := range lines {
		lines[i], first = append(term.Spans{first}, line...), rest
	}
	return lines
}
