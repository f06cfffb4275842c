package rows

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/markdown"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	defaultMatches = 1000
	// around bounds the text given on each side of a match, in bytes.
	around = 60
)

// Find searches every row as it is drawn. Each is read once, when it has closed, and then let go.
func (l Log) Find(request messages.Find) (messages.Found, error) {
	s := search{needle: folded(request.Text), limit: cmp.Or(request.Limit, defaultMatches)}
	s.Matches = []messages.Match{}
	if s.needle == "" {
		return s.Found, nil
	}
	var waiting []*entry
	sweep := func(all bool) {
		waiting = slices.DeleteFunc(waiting, func(e *entry) bool {
			if e.open && !all {
				return false
			}
			if row, ok := e.draw(l.Context, true); ok {
				s.row(&row)
			}
			return true
		})
	}
	f := newFold(0)
	f.began = func(e *entry) { waiting = append(waiting, e) }
	err := l.ahead(f, 0, func(int) bool {
		sweep(false)
		return true
	})
	sweep(true)
	return s.Found, err
}

type search struct {
	messages.Found
	needle string
	limit  int
}

// row adds a row's matches in their place: rows do not close in the order they began.
func (s *search) row(row *messages.Row) {
	at, _ := slices.BinarySearchFunc(s.Matches, row.Seq, func(m messages.Match, seq int64) int { return cmp.Compare(m.Seq, seq) })
	var matches []messages.Match
	for _, text := range drawn(row) {
		rest := folded(text)
		s.Total += strings.Count(rest, s.needle)
		for end := 0; at+len(matches) < s.limit; {
			skipped, after, ok := strings.Cut(rest, s.needle)
			if !ok {
				break
			}
			start := advance(text, end, skipped)
			end, rest = advance(text, start, s.needle), after
			before := strings.ToValidUTF8(text[max(start-around, 0):start], "")
			following, _, _ := strings.Cut(jsonx.Head(text[end:], around), "\n")
			matches = append(matches, messages.Match{
				Seq: row.Seq, Kind: row.Kind, Nth: len(matches), Text: strings.Clone(text[start:end]),
				Before: strings.Clone(before[strings.LastIndexByte(before, '\n')+1:]), After: strings.Clone(following),
			})
		}
	}
	s.Matches = slices.Insert(s.Matches, at, matches...)
	s.Matches = s.Matches[:min(len(s.Matches), s.limit)]
}

// folded erases case, a character for a character. Their lengths in bytes may change.
func folded(s string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, s)
}

// advance moves through text by as many characters as over has.
func advance(text string, at int, over string) int {
	for range over {
		_, size := utf8.DecodeRuneInString(text[at:])
		at += size
	}
	return at
}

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
