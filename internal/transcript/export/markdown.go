package export

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Markdown is written anew from nodes, so every mark in the document is ours. Only the head and the cards have headings.

var (
	languageName = lazy.Regexp(`^[\w+#.-]{0,32}`)
	// indented finds a line whose spaces a paragraph would lose.
	indented = lazy.Regexp(`(?m)^[ \t]`)
)

func markdownHead(h *header) string {
	return "# " + line(words(h.Name)) + "\n\n" + block(h.facts()) + "\n"
}

func markdownCard(c *card) string {
	level := "### "
	if c.kind == transcript.Person || c.kind == transcript.Agent {
		level = "## "
	}
	title := c.label
	if c.subject != "" {
		title += ": " + c.subject
	}
	text := paragraphs(level+line(words(joined(title, c.state, c.details()))), blocks(c.body))
	if c.subagent != "" {
		text = hang("> ", "> ", text)
	}
	return "\n" + text + "\n"
}

func blocks(nodes []messages.Node) string {
	texts := make([]string, len(nodes))
	for i := range nodes {
		texts[i] = block(nodes[i])
	}
	return paragraphs(texts...)
}

func paragraphs(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n\n")
}

func block(n messages.Node) string {
	switch n.Type {
	case "p":
		return line(n.Children...)
	case "pre":
		return fenced(n.Text, languageName().FindString(n.Language))
	case "quote":
		return hang("> ", "> ", blocks(n.Children))
	case "ul", "ol":
		return list(n)
	case "table":
		return table(n.Children)
	case "hr":
		return "***"
	case picture:
		return "![picture](" + n.Href + ")"
	case typed:
		return typedText(n.Text)
	}
	return line(node("strong", n.Children...)) // a heading
}

func typedText(text string) string {
	if indented().MatchString(text) {
		return fenced(text, "")
	}
	var all []string
	for paragraph := range strings.SplitSeq(shown(text), "\n\n") {
		var nodes []messages.Node
		for each := range strings.SplitSeq(strings.Trim(paragraph, "\n"), "\n") {
			nodes = append(nodes, words(each), node("br"))
		}
		all = append(all, line(nodes...))
	}
	return paragraphs(all...)
}

func fenced(text, language string) string {
	text = shown(text)
	fence := backticks(text, 3)
	return fence + language + "\n" + text + "\n" + fence
}

// backticks are more in a row than a text has.
func backticks(text string, least int) string {
	run := 0
	for i := range len(text) {
		run++
		if text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

func list(n messages.Node) string {
	const lastNumber = 999_999_999 // a longer one begins no item
	items := make([]string, len(n.Children))
	for i, item := range n.Children {
		mark := "- "
		if n.Type == "ol" {
			mark = fmt.Sprint(min(n.Start+i, lastNumber), ". ")
		}
		items[i] = hang(mark, strings.Repeat(" ", len(mark)), blocks(item.Children))
	}
	return strings.Join(items, "\n")
}

var rules = map[string]string{"left": ":--", "center": ":-:", "right": "--:"}

func table(rows []messages.Node) string {
	columns := 0
	for _, row := range rows {
		columns = max(columns, len(row.Children))
	}
	var lines []string
	for i, row := range rows {
		width := len(row.Children)
		if i == 0 { // or the cells beyond the header's would be dropped
			width = columns
		}
		cells, rule := make([]string, width), make([]string, width)
		for j := range width {
			var cell messages.Node
			if j < len(row.Children) {
				cell = row.Children[j]
			}
			cells[j], rule[j] = (&inline{inCell: true}).of(cell.Children), cmp.Or(rules[cell.Align], "---")
		}
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
		if i == 0 {
			lines = append(lines, "| "+strings.Join(rule, " | ")+" |")
		}
	}
	return strings.Join(lines, "\n")
}

// hang puts one mark before a text's first line, and another before each of the rest.
func hang(mark, rest, text string) string {
	var out strings.Builder
	for each := range strings.SplitSeq(text, "\n") {
		if each == "" {
			mark = strings.TrimRight(mark, " ")
		}
		out.WriteString(mark + each + "\n")
		mark = rest
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func line(nodes ...messages.Node) string { return new(inline).of(nodes) }

// inline writes the text of one paragraph or cell.
type inline struct {
	out                    []byte
	inCell, inLink, struck bool
}

var (
	// marks finds what may be one anywhere. An underscore within a word is none, and nor is an ampersand that begins no entity.
	marks = lazy.Regexp("[\\\\`*\\[\\]<|~]|&#?\\w+;|&#?\\w*$|\\b_+|_+\\b")
	// openers finds the last character of what is a mark at the start of a line.
	openers = lazy.Regexp(`^(?:[#>+=:-]|\d+[.)])`)
	// absorbing finds the end of a text that would take in the backticks after it: others, or an address that becomes a link.
	absorbing = lazy.Regexp("(?i:`|(?:://|www\\.)[^ \\n]*)$")
)

func (w *inline) of(nodes []messages.Node) string {
	w.write(nodes)
	return strings.TrimRight(string(w.out), " \n")
}

func (w *inline) write(nodes []messages.Node) {
	for _, n := range nodes {
		switch {
		case n.Type == "br" && !w.atStart():
			w.out = append(w.out, "  \n"...)
		case n.Type == "em":
			w.wrap("*", n.Children, "*")
		case n.Type == "strong":
			w.wrap("**", n.Children, "**")
		case n.Type == "del" && !w.struck: // four tildes would open a fence
			w.struck = true
			w.wrap("~~", n.Children, "~~")
			w.struck = false
		case n.Type == "link" && n.Href != "" && !w.inLink:
			w.link(n)
		case n.Type == "code" && !w.inLink && (!w.inCell || !strings.Contains(n.Text, "|")):
			w.code(oneLine(n.Text))
		default:
			w.text(oneLine(n.Text))
			w.write(n.Children)
		}
	}
}

func oneLine(text string) string { return strings.ReplaceAll(shown(text), "\n", " ") }

// atStart passes over marks of emphasis, of which a space would make a bullet.
func (w *inline) atStart() bool {
	before := bytes.TrimRight(w.out, "*~")
	return len(before) == 0 || before[len(before)-1] == '\n'
}

// wrap leaves no marks around nothing, and none to begin the next line.
func (w *inline) wrap(before string, nodes []messages.Node, after string) {
	w.out = append(w.out, before...)
	start := len(w.out)
	w.write(nodes)
	if inside := bytes.TrimRight(w.out[start:], " \n"); len(inside) > 0 {
		w.out = append(w.out[:start+len(inside)], after...)
	} else {
		w.out = w.out[:start-len(before)]
	}
}

func (w *inline) link(n messages.Node) {
	if last := len(w.out) - 1; last >= 0 && w.out[last] == '!' { // that would make it an image
		w.out = append(w.out[:last], "&#33;"...)
	}
	w.inLink = true
	w.wrap("[", n.Children, "]("+address(n.Href)+")")
	w.inLink = false
}

func (w *inline) code(text string) {
	const longestWord = 256
	word := w.out[max(len(w.out)-longestWord, 0):]
	if absorbing().Match(word) || len(word) == longestWord && !strings.ContainsAny(string(word), " \n") {
		w.out = append(w.out, ' ')
	}
	fence := backticks(text, 1)
	if text == "" || strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	w.out = append(w.out, fence+text+fence...)
}

func (w *inline) text(text string) {
	if w.atStart() {
		text = strings.TrimLeft(text, " \t")
		if opener := openers().FindString(text); opener != "" {
			last := len(opener) - 1
			w.out, text = append(w.out, opener[:last]+`\`+opener[last:]...), text[len(opener):]
		}
	}
	w.out = append(w.out, marks().ReplaceAllStringFunc(text, escaped)...)
}

func escaped(mark string) string {
	switch mark[0] {
	case '<': // not every reader takes a backslash for this one
		return "&lt;"
	case '&':
		return "&amp;" + mark[1:]
	}
	return strings.Repeat(`\`+mark[:1], len(mark))
}
