package rows

import (
	"cmp"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/agent/edit"
	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/markdown"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const statusPending = "pending"

// maxShown bounds a call's title, its input, its diffs and its result, each in bytes.
const maxShown = 64 << 10

// call is a tool call as the agent has described it so far.
type call struct {
	messages.ToolCall
	rawOutput jsonx.Raw
	// tool is Claude Code's name for it, and contentSeq the record that Content is from.
	tool       string
	contentSeq int64
	// refusal is the outcome of its request, unless that was allowed, and told is set if the request's row shows as much of it.
	refusal string
	told    bool
	// read keeps the input, diffs and result until the agent changes them.
	read *messages.ToolRow
}

// update takes the news of the record seq.
func (c *call) update(news *transcript.Called, seq int64) {
	c.ToolCallID, c.Title = cmp.Or(news.ToolCallID, c.ToolCallID), cmp.Or(news.Title, c.Title)
	c.Kind, c.Status = cmp.Or(news.Kind, c.Kind), cmp.Or(news.Status, c.Status)
	c.tool = cmp.Or(jsonx.Lenient[string](jsonx.Fields(jsonx.Fields(news.Meta)["claudeCode"])["toolName"]), c.tool)
	for field, value := range map[*jsonx.Raw]jsonx.Raw{&c.Content: news.Content, &c.RawInput: news.RawInput, &c.rawOutput: news.RawOutput} {
		if value != nil {
			*field, c.read = value, nil
		}
	}
	if news.Content != nil {
		c.contentSeq = seq
	}
	if news.Kind != "" {
		c.read = nil
	}
}

func (c *call) draw(whole bool) messages.ToolRow {
	if c.read == nil {
		c.read = c.readDetails()
	}
	row := *c.read
	row.ID, row.Kind, row.Status = c.ToolCallID, cmp.Or(c.Kind, "other"), cmp.Or(c.Status, statusPending)
	row.Title = cmp.Or(c.Title, "Tool")
	if !whole {
		shorten(&row)
	}
	return row
}

func (c *call) readDetails() *messages.ToolRow {
	row, shell := &messages.ToolRow{Images: pictures(transcript.Pictures(c.Content), c.contentSeq)}, c.Kind == "execute"
	if c.Kind == "switch_mode" {
		row.Proposal = jsonx.Lenient[string](jsonx.Fields(c.RawInput)["plan"])
		row.ProposalMarkdown = markdown.Parse(row.Proposal)
	}
	var texts []string
	var diffs []edit.Diff
	for _, item := range transcript.Blocks(c.Content) {
		d, isDiff := edit.Read(item)
		switch block := transcript.Unwrapped(item); {
		case isDiff:
			diffs = append(diffs, d)
		case transcript.IsPicture(block), jsonx.Lenient[string](jsonx.Fields(item)["type"]) == "terminal": // a terminal is only an id
		default:
			texts = append(texts, transcript.BlockText(block))
		}
	}
	output := strings.Join(texts, "\n\n")
	if output == "" && len(c.rawOutput) > 0 && row.Images == nil {
		if c.rawOutput[0] == '"' {
			output = jsonx.Lenient[string](c.rawOutput)
		} else {
			output, shell = string(c.rawOutput), false // a structure about the command, and not what it printed
		}
	}
	if output != "" && output != row.Proposal && (c.Status != messages.ToolCancelled || !strings.HasPrefix(output, transcript.Interrupted)) {
		row.Result = readResult(output, shell)
	}
	if row.Diffs = c.fileDiffs(diffs); row.Diffs == nil && row.Proposal == "" {
		row.Input = c.input()
	}
	return row
}

func (c *call) input() string {
	if c.Kind == "execute" {
		if command := jsonx.Lenient[string](jsonx.Fields(c.RawInput)["command"]); command != "" {
			return command
		}
	}
	if input := string(c.RawInput); input != "{}" && input != "null" {
		return transcript.Pretty(input)
	}
	return ""
}

// shorten cuts a row without changing what it shares with the whole one.
func shorten(row *messages.ToolRow) {
	input := jsonx.Head(row.Input, maxShown)
	if row.Title == row.Input {
		row.Title = input
	} else if len(row.Title) > maxShown {
		row.Title = jsonx.Head(row.Title, maxShown) + "…"
	}
	row.Input, row.InputCut = input, len(row.Input)-len(input)
	if r := row.Result; r != nil && r.Markdown == nil && len(r.Text) > maxShown {
		cut := *r
		cut.Text = strings.Clone(jsonx.Head(r.Text, maxShown))
		cut.Cut, row.Result = len(r.Text)-len(cut.Text), &cut
	}
	diffs, room := row.Diffs, maxShown
	row.Diffs = nil
	for _, d := range diffs {
		for i, line := range d.Lines {
			if room -= len(line) + numbersSize*min(len(d.Numbers), 1); room < 0 {
				d.Lines, d.Numbers, d.Cut = d.Lines[:i], d.Numbers[:min(i, len(d.Numbers))], len(d.Lines)-i
				break
			}
		}
		row.Diffs = append(row.Diffs, d)
	}
}

// numbersSize is about what the numbers of one line take to encode.
const numbersSize = 16
