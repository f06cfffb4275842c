package rows

import (
	"cmp"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	statusPending   = "pending"
	statusCompleted = "completed"
	statusFailed    = "failed"
	statusCancelled = "cancelled"
)

// maxShown bounds a call's title, its input, its diffs and its result, each in bytes.
const maxShown = 64 << 10

// maxCompared bounds the lines of a diff's two texts, each of which costs far more than its bytes.
const maxCompared = 400_000

// call is a tool call as the agent has described it so far.
type call struct {
	messages.ToolCall
	rawOutput jsonx.Raw
	// read keeps the input, diffs and result until the agent changes them.
	read *messages.ToolRow
}

func (c *call) update(news *transcript.Called) {
	c.ToolCallID, c.Title = cmp.Or(news.ToolCallID, c.ToolCallID), cmp.Or(news.Title, c.Title)
	c.Kind, c.Status = cmp.Or(news.Kind, c.Kind), cmp.Or(news.Status, c.Status)
	for field, value := range map[*jsonx.Raw]jsonx.Raw{&c.Content: news.Content, &c.RawInput: news.RawInput, &c.rawOutput: news.RawOutput} {
		if value != nil {
			*field, c.read = value, nil
		}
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
	row, shell := &messages.ToolRow{}, c.Kind == "execute"
	var texts []string
	for _, raw := range transcript.Blocks(c.Content) {
		switch item := jsonx.Fields(raw); jsonx.Lenient[string](item["type"]) {
		case "diff":
			row.Diffs = append(row.Diffs, diff(jsonx.Lenient[string](item["path"]), jsonx.Lenient[string](item["oldText"]), jsonx.Lenient[string](item["newText"])))
		case "content":
			texts = append(texts, transcript.BlockText(item["content"]))
		case "terminal": // only an id
		default:
			texts = append(texts, transcript.BlockText(raw))
		}
	}
	output := strings.Join(texts, "\n\n")
	if output == "" && len(c.rawOutput) > 0 {
		if c.rawOutput[0] == '"' {
			output = jsonx.Lenient[string](c.rawOutput)
		} else {
			output, shell = string(c.rawOutput), false // a structure about the command, and not what it printed
		}
	}
	if output != "" {
		row.Result = readResult(output, shell)
	}
	if row.Diffs == nil {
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

// diff gives no line numbers, since an edit's texts are often only a piece of the file.
func diff(file, before, after string) messages.FileDiff {
	d := messages.FileDiff{Path: file, Lines: []string{}}
	before, after = ended(before), ended(after)
	if strings.Count(before, "\n")+strings.Count(after, "\n") > maxCompared {
		return messages.FileDiff{Path: file, Lines: []string{"@@ too long to compare", "-" + before, "+" + after}}
	}
	unified, err := udiff.ToUnified("old", "new", before, udiff.Lines(before, after), udiff.DefaultContextLines)
	if err != nil {
		return messages.FileDiff{Path: file, Lines: []string{"@@ cannot compare: " + err.Error()}}
	}
	header := true
	for line := range strings.Lines(unified) {
		switch {
		case header:
			header = line[0] != '@'
		case line[0] == '@':
			d.Lines = append(d.Lines, "@@")
		default:
			d.Lines = append(d.Lines, strings.TrimSuffix(line, "\n"))
		}
	}
	return d
}

func ended(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// shorten cuts a row without changing what it shares with the whole one.
func shorten(row *messages.ToolRow) {
	for _, text := range []*string{&row.Title, &row.Input} {
		if len(*text) > maxShown {
			*text = jsonx.Head(*text, maxShown) + "…"
		}
	}
	if r := row.Result; r != nil && r.Markdown == nil && len(r.Text) > maxShown {
		text := strings.Clone(jsonx.Head(r.Text, maxShown))
		row.Result = &messages.ToolResult{Kind: r.Kind, Text: text, Error: r.Error, Cut: len(r.Text) - len(text)}
	}
	diffs, room := row.Diffs, maxShown
	row.Diffs = nil
	for _, d := range diffs {
		for i, line := range d.Lines {
			if room -= len(line); room < 0 {
				d.Lines, d.Cut = d.Lines[:i], len(d.Lines)-i
				break
			}
		}
		row.Diffs = append(row.Diffs, d)
	}
}
