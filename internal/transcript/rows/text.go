package rows

import (
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/transcript/markdown"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// drawn lists a row's texts in the order they are shown.
func drawn(row *messages.Row) (texts []string) {
	switch {
	case row.Prompt != nil:
		for _, part := range row.Prompt.Parts {
			texts = append(texts, part.From, plain(part.Body, part.Markdown))
		}
		return append(texts, row.Prompt.Files...)
	case row.Tool != nil:
		return drawnTool(row.Tool)
	case row.Work != nil:
		return []string{row.Work.Name, row.Work.Task, row.Work.Action, row.Work.Reason}
	case row.Permission != nil:
		for _, q := range row.Permission.Request.Questions {
			texts = append(texts, q.Question, row.Permission.Answers[q.Question])
		}
		if texts == nil {
			return drawnTool(&row.Permission.Tool)
		}
		return texts
	}
	for _, step := range row.Plan {
		texts = append(texts, step.Content)
	}
	return append(texts, plain(row.Text, row.Markdown))
}

func drawnTool(tool *messages.ToolRow) []string {
	texts := []string{tool.Title}
	if tool.Input != tool.Title {
		texts = append(texts, tool.Input)
	}
	for _, d := range tool.Diffs {
		texts = append(texts, d.Path, strings.Join(d.Lines, "\n"))
	}
	if tool.Result != nil {
		texts = append(texts, plain(tool.Result.Text, tool.Result.Markdown))
	}
	return texts
}

// Text reads at most length bytes of all that a row shows. Its size is 0 if no row begins at that seq.
func (l Log) Text(seq int64, offset, length int) (text string, size int, err error) {
	g := &gathering{log: l, limit: 1}
	if err := g.after(max(seq-1, 0)); err != nil || len(g.entries) == 0 || g.entries[0].row.Seq != seq {
		return "", 0, err
	}
	row, _ := g.entries[0].draw(l.Context, true)
	text = strings.Join(slices.DeleteFunc(drawn(&row), func(s string) bool { return s == "" }), "\n")
	offset = min(offset, len(text))
	return text[offset:min(offset+length, len(text))], len(text), nil
}

func plain(text string, nodes []messages.Node) string {
	if nodes == nil || len(nodes) == 1 && nodes[0].Text == text {
		return text
	}
	return markdown.Plain(nodes)
}
