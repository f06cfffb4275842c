package export

import (
	"slices"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript"
	"github.com/acpmux-actors/acpmux-actors/internal/transcript/markdown"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

var (
	// marks finds what may be one anywhere in a line. An underscore within a word is none, and nor is "a < b" or "a && b".
	marks = lazy.Regexp("[\\\\`*\\[~]|\\]\\(|< ?|&#?\\w+;|\\b_+|_+\\b")
	// opener finds a mark at the start of a line.
	opener = lazy.Regexp(`^(?:[#>+=:|-]|\d+[.)])`)
)

func markdownHead(h *header) string {
	return "# " + line(h.Name) + "\n\n" + block(h.facts(), false) + "\n"
}

// markdownCard keeps a card's texts as they were written. If a reader might act on one even so, it fences them.
func markdownCard(c *card) string {
	text := section(c, false)
	if kept := section(c, true); kept != text && markdown.Inert(kept) {
		text = kept
	}
	return "\n" + text + "\n"
}

func section(c *card, trusted bool) string {
	level := "### "
	if c.kind == transcript.Person || c.kind == transcript.Agent {
		level = "## "
	}
	title := c.label
	if c.subject != "" {
		title += ": " + c.subject
	}
	text := strings.TrimSuffix(level+line(joined(title, c.state, c.details()))+"\n\n"+blocks(c.body, trusted), "\n\n")
	if c.subagent != "" {
		return quoted(text)
	}
	return text
}

func blocks(nodes []messages.Node, trusted bool) string {
	texts := make([]string, len(nodes))
	for i := range nodes {
		texts[i] = block(nodes[i], trusted)
	}
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// block writes one of the nodes that cards are made of.
func block(n messages.Node, trusted bool) string {
	switch n.Type {
	case "pre":
		return fenced(n.Text, n.Language)
	case "quote":
		return quoted(blocks(n.Children, trusted))
	case "ul":
		items := make([]string, len(n.Children))
		for i := range n.Children {
			items[i] = "- " + line(markdown.Plain(n.Children[i].Children))
		}
		return strings.Join(items, "\n")
	case picture:
		return "![picture](" + n.Href + ")"
	case typed, written:
		if text := shown(n.Text); trusted && (n.Type == written || markdown.ParseIfFaithful(text) != nil) {
			if defused, ok := markdown.Defuse(text); ok {
				return defused
			}
		}
		return fenced(n.Text, "")
	}
	if words := line(markdown.Plain(n.Children)); words != "" { // an aside
		return "*" + words + "*"
	}
	return ""
}

func fenced(text, language string) string {
	text = shown(text)
	longest, run := 2, 0
	for i := range len(text) {
		run++
		if text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + text + "\n" + fence
}

func quoted(text string) string { return "> " + strings.ReplaceAll(text, "\n", "\n> ") }

// line is a text with no marks, on one line.
func line(text string) string {
	text = marks().ReplaceAllStringFunc(strings.TrimSpace(strings.ReplaceAll(shown(text), "\n", " ")), escaped)
	if at := len(opener().FindString(text)) - 1; at >= 0 {
		return text[:at] + `\` + text[at:]
	}
	return text
}

func escaped(mark string) string {
	switch {
	case mark == "< ":
		return mark
	case mark == "<": // not every reader takes a backslash for this one
		return "&lt;"
	case mark == "](":
		return `]\(`
	case mark[0] == '&':
		return "&amp;" + mark[1:]
	}
	return strings.Repeat(`\`+mark[:1], len(mark))
}
