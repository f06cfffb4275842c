package draw

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/transcript/markdown"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func drawn(pen Pen, row messages.Row) string {
	var text strings.Builder
	for _, line := range pen.Row(row) {
		text.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return text.String()
}

func TestAReplyKeepsItsNumbersCellsAndAlignment(t *testing.T) {
	const reply = "0) zero\n1) one\n\n~~~\n*a*\n~~~\nname | count | state\n:-- | --: | :-:\na | 1 | b | extra"
	assert.Equal(t, "0. zero\n1. one\n\n  *a*\n\nname │ count │ state\na    │     1 │   b   │ extra\n",
		drawn(Pen{}, messages.Row{Kind: messages.RowReply, Text: reply, Markdown: markdown.Parse(reply)}))
}

func TestACallShowsWhatBecameOfIt(t *testing.T) {
	result := &messages.ToolResult{Kind: "markdown", Text: "# note\n- __init__"}
	diff := messages.FileDiff{
		Path: "a", Note: "Noted", Lines: []string{" same", "-old", "@@", "+new"}, Numbers: []messages.LineNumbers{{Old: 1, New: 1}, {Old: 2}, {}, {New: 10}},
	}
	for want, tool := range map[string]messages.ToolRow{
		"✓ T\n  # note\n  - __init__\n":                                         {Status: messages.ToolCompleted, Result: result},
		"✓ T\n  · Noted\n  1  1   same\n  2    - old\n       ⋯\n    10 + new\n": {Status: messages.ToolCompleted, Result: result, Diffs: []messages.FileDiff{diff}},
		"✓ T\n  [a picture, image/png: the page shows it]\n":                    {Status: messages.ToolCompleted, Images: []messages.Picture{{MimeType: "image/png"}}},
		"✓ T\n  … its input is cut; show --whole prints all of it\n":            {Status: messages.ToolCompleted, Input: "x", InputCut: 1},
		"• T\n":             {Status: "pending", Proposal: "a plan", Diffs: []messages.FileDiff{diff}},
		"✗ T (rejected)\n":  {Status: messages.ToolRejected},
		"⊘ T (cancelled)\n": {Status: messages.ToolCancelled},
		"◌ T (no result)\n": {Status: messages.ToolUnfinished},
	} {
		tool.Title = "T"
		assert.Equal(t, want, drawn(Pen{}, messages.Row{Kind: messages.RowTool, Tool: &tool}))
	}
}
