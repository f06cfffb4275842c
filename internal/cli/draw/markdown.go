package draw

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// markdown draws blocks. Tight ones, those of a list item, have no blank lines between them.
func (p Pen) markdown(nodes []messages.Node, tight bool) (lines []term.Spans) {
	for len(nodes) > 0 {
		if len(lines) > 0 && !tight {
			lines = append(lines, nil)
		}
		run := slices.IndexFunc(nodes, isBlock)
		if run == 0 {
			lines, nodes = append(lines, p.block(nodes[0])...), nodes[1:]
			continue
		}
		if run < 0 {
			run = len(nodes)
		}
		lines, nodes = append(lines, p.wrap(inline(nodes[:run], term.Plain)...)...), nodes[run:]
	}
	return lines
}

func isBlock(node messages.Node) bool {
	return !slices.Contains([]string{"text", "code", "em", "strong", "del", "br", "link"}, node.Type)
}

func (p Pen) block(node messages.Node) (lines []term.Spans) {
	switch node.Type {
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return p.wrap(inline(node.Children, term.Bold)...)
	case "quote":
		return hang(term.Dim.Of("│ "), term.Dim.Of("│ "), p.narrower(2).markdown(node.Children, false))
	case "pre":
		return indent(p.narrower(2).wrap(term.Cyan.Of(strings.TrimSuffix(node.Text, "\n"))))
	case "hr":
		return p.wrap(term.Dim.Of("────────"))
	case "table":
		return p.table(node.Children)
	case "ul", "ol":
		for i, item := range node.Children {
			mark := "- "
			if node.Type == "ol" {
				mark = strconv.Itoa(node.Start+i) + ". "
			}
			lines = append(lines, marked(term.Dim.Of(mark), p.narrower(len(mark)).markdown(item.Children, true))...)
		}
		return lines
	}
	return p.markdown(node.Children, false)
}

func inline(nodes []messages.Node, style term.Style) (spans term.Spans) {
	styles := map[string]term.Style{"code": term.Cyan, "em": term.Italic, "strong": term.Bold, "del": term.Struck}
	for _, node := range nodes {
		own := cmp.Or(styles[node.Type], style)
		if node.Type == "br" {
			node.Text = "\n"
		}
		label := inline(node.Children, own)
		spans = append(append(spans, own.Of(node.Text)), label...)
		if node.Href != "" && !slices.ContainsFunc(label, func(s term.Span) bool { return s.Text == node.Href }) {
			spans = append(spans, term.Dim.Of(" ("+node.Href+")"))
		}
	}
	return spans
}

// table aligns its columns if they fit, and else lets each row wrap.
func (p Pen) table(rows []messages.Node) (lines []term.Spans) {
	// Past widest, one long cell would be repeated as padding in every row.
	const gap, widest = " │ ", 2000
	cells, widths := make([][]term.Spans, len(rows)), []int(nil)
	for r, row := range rows {
		for c, cell := range row.Children {
			style := term.Plain
			if cell.Type == "th" {
				style = term.Bold
			}
			text := slices.Concat(term.Wrap(0, inline(cell.Children, style)...)...)
			cells[r] = append(cells[r], text)
			if c == len(widths) {
				widths = append(widths, 0)
			}
			widths[c] = max(widths[c], text.Width())
		}
	}
	total := 3 * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	for r, row := range cells {
		var line term.Spans
		for c, cell := range row {
			spare := 0
			if total <= cmp.Or(p.Width, widest) {
				spare = widths[c] - cell.Width()
			}
			before := map[string]int{"center": spare / 2, "right": spare}[rows[r].Children[c].Align]
			line = append(append(line, blank(before)), cell...)
			if c < len(row)-1 {
				line = append(line, blank(spare-before), term.Dim.Of(gap))
			}
		}
		lines = append(lines, p.wrap(line...)...)
	}
	return lines
}
