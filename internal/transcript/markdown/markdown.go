// Package markdown parses GitHub's Markdown into nodes that hold text and never markup.
package markdown

import (
	"bufio"
	"bytes"
	"html"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	render "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const maxDepth = 32

var (
	grammar = newGrammar(extension.GFM)
	// unlinked does not look for a bare address at every word, which takes half of a parse.
	unlinked = newGrammar(extension.Table, extension.Strikethrough, extension.TaskList)

	safeAddress = lazy.Regexp(`^(?i:https?://|mailto:)[^\x00-\x1f\x7f]+$`)

	containers = map[ast.NodeKind]string{
		ast.KindParagraph: "p", ast.KindTextBlock: "p", ast.KindBlockquote: "quote", ast.KindListItem: "li", ast.KindThematicBreak: "hr",
		gfm.KindStrikethrough: "del", gfm.KindTable: "table", gfm.KindTableHeader: "tr", gfm.KindTableRow: "tr", gfm.KindTableCell: "td",
	}
)

// newGrammar leaves out the parsers of HTML, so a tag is text like any other.
func newGrammar(extensions ...goldmark.Extender) parser.Parser {
	return goldmark.New(goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(inOrder(
			parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(),
			parser.NewCodeBlockParser(), parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(),
			parser.NewBlockquoteParser(), parser.NewParagraphParser())...),
		parser.WithInlineParsers(inOrder(
			parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewAutoLinkParser(), parser.NewEmphasisParser())...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		parser.WithParagraphTransformers(util.Prioritized(wideTables{}, 150)), // after the definitions of links, before GitHub's tables
	)), goldmark.WithExtensions(extensions...)).Parser()
}

func grammarFor(source string) parser.Parser {
	if count(source, "://", "www.", "@") == 0 {
		return unlinked
	}
	return grammar
}

func inOrder(parsers ...any) (values []util.PrioritizedValue) {
	for i, p := range parsers {
		values = append(values, util.Prioritized(p, 100*(i+1)))
	}
	return values
}

// Parse reads Markdown. A text that would cost too much to parse or to draw becomes one "pre", as it is.
func Parse(source string) []messages.Node {
	if nodes, ok := parse(grammarFor(source), source, func(ast.Node, []byte) bool { return false }); ok {
		return nodes
	}
	return []messages.Node{{Type: "pre", Text: source}}
}

// ParseIfFaithful reads a text that only looks like Markdown. It gives nil for one that Markdown would garble, such as code or a diff.
func ParseIfFaithful(source string) []messages.Node {
	if _, faithful := parse(grammar, source, garbles); !faithful {
		return nil
	}
	return Parse(source) // whose grammar may differ in the spaces that it keeps
}

func parse(reads parser.Parser, source string, refuses func(document ast.Node, source []byte) bool) (nodes []messages.Node, ok bool) {
	if !affordable(source) {
		return nil, false
	}
	c := newConverter(source)
	document := reads.Parse(text.NewReader(c.source))
	nodes = c.children(document, 0)
	if c.excessive || refuses(document, c.source) {
		return nil, false
	}
	return nodes, true
}

type converter struct {
	source []byte
	// addressBytes is what links may still take: references can repeat a long address many times.
	addressBytes int
	excessive    bool
}

func newConverter(source string) *converter {
	return &converter{source: []byte(source), addressBytes: 4*len(source) + 4096}
}

func (c *converter) exceeds(depth int) bool {
	c.excessive = c.excessive || depth > maxDepth || c.addressBytes < 0
	return c.excessive
}

// appendWords appends a node's text, unresolved, if it is no more than that. It may also end its line.
func (c *converter) appendWords(dst []byte, from ast.Node) (words []byte, isWords, breaks bool) {
	switch n := from.(type) {
	case *ast.Text:
		return append(dst, n.Value(c.source)...), true, n.SoftLineBreak() || n.HardLineBreak()
	case *ast.String:
		return append(dst, n.Value...), true, false
	case *gfm.TaskCheckBox:
		return append(dst, map[bool]string{true: "☑ ", false: "☐ "}[n.IsChecked]...), true, false
	}
	return dst, false, false
}

func (c *converter) children(parent ast.Node, depth int) (nodes []messages.Node) {
	if c.exceeds(depth) {
		return nil
	}
	var words []byte // goldmark cuts text at every character that might have been a mark
	add := func(more ...messages.Node) {
		if len(words) > 0 {
			nodes, words = append(nodes, messages.Node{Type: "text", Text: unescaped(words)}), words[:0]
		}
		nodes = append(nodes, more...)
	}
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		var isWords, breaks bool
		if words, isWords, breaks = c.appendWords(words, child); breaks {
			add(messages.Node{Type: "br"})
		}
		if isWords {
			continue
		}
		if node := c.node(child, depth); node.Type != "" && (node.Type != "p" || node.Children != nil) {
			add(node)
		}
	}
	add()
	return nodes
}

func (c *converter) node(from ast.Node, depth int) messages.Node {
	node := messages.Node{Type: containers[from.Kind()]}
	switch n := from.(type) {
	case *ast.FencedCodeBlock:
		return messages.Node{Type: "pre", Text: c.lines(n), Language: string(n.Language(c.source))}
	case *ast.CodeBlock:
		return messages.Node{Type: "pre", Text: c.lines(n)}
	case *ast.CodeSpan:
		return messages.Node{Type: "code", Text: c.code(n)}
	case *ast.AutoLink:
		address := string(n.URL(c.source))
		if n.AutoLinkType == ast.AutoLinkEmail && !strings.HasPrefix(address, "mailto:") {
			address = "mailto:" + address
		}
		return c.link(address, []messages.Node{{Type: "text", Text: string(n.Label(c.source))}})
	case *ast.Link:
		return c.link(unescaped(n.Destination), c.children(n, depth+1))
	case *ast.Image:
		return c.link(unescaped(n.Destination), c.children(n, depth+1))
	case *ast.Heading:
		node.Type = "h" + strconv.Itoa(n.Level)
	case *ast.List:
		node.Type = "ul"
		if n.IsOrdered() {
			node.Type, node.Start = "ol", n.Start
		}
	case *ast.Emphasis:
		node.Type = "em"
		if n.Level > 1 {
			node.Type = "strong"
		}
	case *gfm.TableCell:
		if n.Parent().Kind() == gfm.KindTableHeader {
			node.Type = "th"
		}
		if n.Alignment != gfm.AlignNone {
			node.Align = n.Alignment.String()
		}
	}
	node.Children = c.children(from, depth+1)
	return node
}

func (c *converter) link(address string, label []messages.Node) messages.Node {
	if label == nil {
		label = []messages.Node{{Type: "text", Text: address}}
	}
	c.addressBytes -= len(address)
	if !safeAddress().MatchString(address) {
		address = ""
	}
	return messages.Node{Type: "link", Href: address, Children: label}
}

func (c *converter) lines(block ast.Node) string {
	return strings.TrimSuffix(string(block.Lines().Value(c.source)), "\n")
}

func (c *converter) code(span ast.Node) string {
	var code []byte
	for child := span.FirstChild(); child != nil; child = child.NextSibling() {
		if piece, ok := child.(*ast.Text); ok {
			code = append(code, piece.Value(c.source)...)
		}
	}
	return strings.ReplaceAll(string(code), "\n", " ")
}

func escaped(raw []byte) bool {
	return bytes.IndexByte(raw, '\\') >= 0 || bytes.IndexByte(raw, '&') >= 0
}

// unescaped resolves backslashes and entities, which goldmark does in one pass only on the way to HTML.
func unescaped(raw []byte) string {
	if !escaped(raw) {
		return string(raw)
	}
	var markup strings.Builder
	w := bufio.NewWriterSize(&markup, 64)
	render.DefaultWriter.Write(w, raw)
	_ = w.Flush() // a Builder never fails
	return html.UnescapeString(markup.String())
}
