package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Plain is the text that nodes draw, with each block on lines of its own.
func Plain(nodes []messages.Node) string {
	return strings.TrimSuffix(string(appendPlain(nil, nodes)), "\n")
}

func appendPlain(dst []byte, nodes []messages.Node) []byte {
	for _, n := range nodes {
		dst = appendPlain(append(dst, n.Text...), n.Children)
		switch n.Type {
		case "text", "code", "em", "strong", "del", "link":
		default:
			dst = endLine(dst)
		}
	}
	return dst
}

func endLine(dst []byte) []byte {
	if len(dst) > 0 && dst[len(dst)-1] != '\n' {
		return append(dst, '\n')
	}
	return dst
}

// PlainOf is [Plain] of [Parse] at half the cost, since it makes few nodes. It is empty for a text that Parse leaves as it is.
func PlainOf(source string) string {
	if !affordable(source) {
		return ""
	}
	c := newConverter(source)
	plain := c.appendPlain(make([]byte, 0, len(source)), grammarFor(source).Parse(text.NewReader(c.source)), 0)
	if c.excessive {
		return ""
	}
	return strings.TrimSuffix(string(plain), "\n")
}

func (c *converter) appendPlain(dst []byte, parent ast.Node, depth int) []byte {
	if c.exceeds(depth) {
		return dst
	}
	words := len(dst)
	resolve := func() {
		if escaped(dst[words:]) {
			dst = append(dst[:words], unescaped(dst[words:])...)
		}
	}
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		var isWords, breaks bool
		if dst, isWords, breaks = c.appendWords(dst, child); isWords && !breaks {
			continue
		}
		resolve()
		switch kind := child.Kind(); {
		case breaks:
			dst = endLine(dst)
		case kind == ast.KindEmphasis || kind == gfm.KindStrikethrough:
			dst = c.appendPlain(dst, child, depth+1)
		case child.Type() == ast.TypeBlock && child.HasChildren():
			dst = endLine(c.appendPlain(dst, child, depth+1))
		default:
			dst = appendPlain(dst, []messages.Node{c.node(child, depth)})
		}
		words = len(dst)
	}
	resolve()
	return dst
}
