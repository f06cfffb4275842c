package draw

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const resultLines = 8

// endings are the words for the calls that neither succeeded nor failed.
var endings = map[string]string{messages.ToolCancelled: "cancelled", messages.ToolRejected: "rejected", messages.ToolUnfinished: "no result"}

func (p Pen) tool(tool *messages.ToolRow) []term.Spans {
	status, title := tool.Status, term.Spans{term.Plain.Of(cmp.Or(tool.Title, tool.Kind))}
	if ending, ok := endings[status]; ok {
		title = append(title, term.Dim.Of(" ("+ending+")"))
	} else if failed(tool) {
		status = messages.ToolFailed
	}
	lines := p.item(mark(status), title...)
	if underWay := status == "pending" || status == "in_progress"; underWay && tool.Result == nil && !p.Whole {
		return lines // its request may be showing the rest
	}
	return append(lines, indent(p.narrower(2).body(tool))...)
}

func failed(tool *messages.ToolRow) bool {
	return tool.Status == messages.ToolFailed || tool.Result != nil && tool.Result.Error
}

// body draws what a call holds beyond its title.
func (p Pen) body(tool *messages.ToolRow) (lines []term.Spans) {
	if p.Whole && tool.Input != "" && tool.Input != tool.Title {
		lines = p.wrap(term.Dim.Of(tool.Input))
	}
	if tool.InputCut > 0 {
		lines = append(lines, p.wrap(term.Dim.Of("… its input is cut; show --whole prints all of it"))...)
	}
	lines = append(lines, p.fold(p.proposal(tool), resultLines, 0)...)
	for _, diff := range tool.Diffs {
		if len(tool.Diffs) > 1 {
			lines = append(lines, p.wrap(term.Bold.Of(diff.Path))...)
		}
		lines = append(lines, p.diff(diff)...)
	}
	switch result := tool.Result; {
	case result == nil || result.Text == "":
	case failed(tool):
		lines = append(lines, p.result(result, term.Red)...)
	case len(tool.Diffs) == 0 || p.Whole || tool.Status != messages.ToolCompleted: // else it only says that the edit was made
		lines = append(lines, p.result(result, term.Dim)...)
	}
	return append(lines, p.pictures(tool.Images)...)
}

func (p Pen) proposal(tool *messages.ToolRow) []term.Spans {
	if tool.Proposal == "" {
		return nil
	}
	return hang(term.Dim.Of("│ "), term.Dim.Of("│ "), p.narrower(2).prose(tool.ProposalMarkdown, tool.Proposal))
}

func (p Pen) result(result *messages.ToolResult, style term.Style) []term.Spans {
	var lines []term.Spans
	if len(result.Markdown) > 0 {
		lines = p.markdown(result.Markdown, true)
	} else {
		lines = p.wrap(style.Of(strings.TrimRight(result.Text, "\r\n")))
	}
	if result.Cut > 0 {
		return append(lines[:min(len(lines), resultLines)], term.Spans{term.Dim.Of("… more")})
	}
	return p.fold(lines, resultLines, 0)
}

func (p Pen) pictures(images []messages.Picture) (lines []term.Spans) {
	for _, image := range images {
		lines = append(lines, p.wrap(term.Dim.Of("[a picture, "+image.MimeType+": the page shows it]"))...)
	}
	return lines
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
