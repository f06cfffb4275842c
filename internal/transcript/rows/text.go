package rows

import (
	"cmp"
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/visible"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/markdown"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// drawn lists a row's texts as the page shows them, and in that order.
func drawn(row *messages.Row) []string {
	texts := textsOf(row)
	for i := range texts {
		texts[i] = visible.Text(texts[i])
	}
	return texts
}

func textsOf(row *messages.Row) (texts []string) {
	switch {
	case row.Prompt != nil:
		for _, part := range row.Prompt.Parts {
			texts = append(texts, part.From, part.Signed, plain(part.Body, part.Markdown))
		}
		return append(texts, row.Prompt.Files...)
	case row.Work != nil && row.Tool != nil:
		return slices.Concat(workTexts(&row.Work.Work), []string{row.Tool.Input}, bodyTexts(row.Tool))
	case row.Work != nil:
		return workTexts(&row.Work.Work)
	case row.Tool != nil:
		return slices.Concat([]string{row.Tool.Title, unlike(row.Tool.Title, row.Tool.Input)}, bodyTexts(row.Tool))
	case row.Permission != nil:
		return permissionTexts(row.Permission)
	}
	for _, step := range row.Plan {
		texts = append(texts, step.Content)
	}
	return append(texts, plain(row.Text, row.Markdown))
}

// unlike gives a text unless it only repeats one that is shown.
func unlike(shown, text string) string {
	if text == shown {
		return ""
	}
	return text
}

func workTexts(work *messages.Work) []string {
	title, action := cmp.Or(work.Name, work.Task), ""
	if work.State == messages.WorkRunning {
		action = work.Action
	}
	return []string{title, unlike(title, work.Task), action, work.Reason}
}

func permissionTexts(asked *messages.PermissionRow) (texts []string) {
	for _, q := range asked.Request.Questions {
		texts = append(texts, q.Question, asked.Answers[q.Question])
	}
	if texts != nil {
		return slices.Insert(texts, 0, asked.Request.Reason)
	}
	return slices.Concat([]string{unlike(asked.Tool.Input, asked.Tool.Title), asked.Request.Reason, asked.Tool.Input}, bodyTexts(&asked.Tool))
}

// bodyTexts are those that follow a call's input.
func bodyTexts(tool *messages.ToolRow) []string {
	texts := []string{plain(tool.Proposal, tool.ProposalMarkdown)}
	for _, d := range tool.Diffs {
		texts = append(texts, d.Path, d.Note)
		for _, line := range d.Lines {
			texts = append(texts, unlike("@@", line)) // that one is drawn as a gap
		}
	}
	if tool.Result != nil {
		texts = append(texts, plain(tool.Result.Text, tool.Result.Markdown))
	}
	return texts
}

// Text reads at most length bytes of all that a row shows. Its size is 0 if no row begins at that seq.
func (l Log) Text(seq int64, offset, length int) (text string, size int, err error) {
	return l.piece(seq, offset, length, l.text)
}

// Raw is [Log.Text] for the row's texts as they came. Where none came, it gives what the row shows.
func (l Log) Raw(seq int64, offset, length int) (text string, size int, err error) {
	return l.piece(seq, offset, length, func(e *entry) string {
		if raw := joined(e.raw(), "\n\n"); raw != "" {
			return raw
		}
		return l.text(e)
	})
}

func (l Log) text(e *entry) string {
	row, _ := e.draw(l.Context, true)
	return joined(textsOf(&row), "\n")
}

func (l Log) piece(seq int64, offset, length int, read func(*entry) string) (text string, size int, err error) {
	g := &gathering{log: l, limit: 1}
	if err := g.after(max(seq-1, 0)); err != nil || len(g.entries) == 0 || g.entries[0].row.Seq != seq {
		return "", 0, err
	}
	text = read(g.entries[0])
	offset = min(offset, len(text))
	return text[offset:min(offset+length, len(text))], len(text), nil
}

func joined(texts []string, gap string) string {
	return strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), gap)
}

func plain(text string, nodes []messages.Node) string {
	if nodes == nil || len(nodes) == 1 && nodes[0].Text == text {
		return text
	}
	return markdown.Plain(nodes)
}
