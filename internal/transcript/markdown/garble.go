package markdown

import (
	"bytes"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
)

var (
	// codeLine matches an assignment, a key, a call, the end of a statement, and the lines of a diff or a comment.
	codeLine = lazy.Regexp(`^(?:[\w.\[\]"-]+ ?[-+:]?=|[a-z_"][\w."-]*:(?:\s|$)|[\w.]+\(.*\)$|@@|//|/\*|#[!A-Za-z]|[-+][^0-9])|[;{}]$`)
	// sentence matches the start of a line of prose.
	sentence = lazy.Regexp("^(?:[A-Z][a-z ']|[^\\x00-\\x7f]|[0-9*`\\[])")
	// respelled matches what reads differently once it is drawn: an escape, a continued line, an entity, and white space that makes columns.
	respelled = lazy.Regexp(`\\(?:[[:punct:]]|$)|&#?\w+;|\S(?:\t|   )`)
)

// garbles reports whether a document shows signs of being something else, whose characters Markdown would eat.
// It errs towards yes, since Markdown that is drawn plain loses nothing.
func garbles(document ast.Node, source []byte) (found bool) {
	_ = ast.Walk(document, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // this walker has no errors
		if found = entering && misreads(n, source); found {
			return ast.WalkStop, nil
		}
		if n.Kind() == ast.KindCodeSpan {
			return ast.WalkSkipChildren, nil
		}
		return ast.WalkContinue, nil
	})
	return found
}

func misreads(node ast.Node, source []byte) bool {
	switch n := node.(type) {
	case *ast.LinkReferenceDefinition:
		return true // it is not drawn
	case *ast.CodeBlock:
		return true // it is only indented, as the body of a function is
	case *ast.Heading:
		return isComment(n, source)
	case *ast.Paragraph, *ast.TextBlock:
		return holdsCode(n, source)
	case *ast.List:
		return n.Marker == '+' || n.IsOrdered() && renumbers(n, source)
	case *ast.Blockquote:
		return n.Parent().Kind() == ast.KindBlockquote // as of a prompt such as ">>>"
	case *gfm.TableRow:
		return n.ChildCount() > n.Parent().FirstChild().ChildCount()
	case *ast.Emphasis:
		return source[n.Pos()] == '_' || !wrapsWords(source, n.Pos(), n.Level)
	case *gfm.Strikethrough:
		return !bytes.HasPrefix(source[n.Pos():], []byte("~~")) || !wrapsWords(source, n.Pos(), len("~~"))
	case *ast.Link:
		return !safeAddress().Match(n.Destination)
	case *ast.Image:
		return !safeAddress().Match(n.Destination)
	case *ast.Text:
		words := source[n.Segment.Start:min(n.Segment.Stop+1, len(source))] // goldmark may cut a text after a backslash
		return n.Parent().Kind() != gfm.KindTableCell && respelled().Match(words)
	}
	return false
}

// lineBefore is what precedes a place on its line.
func lineBefore(source []byte, at int) []byte {
	return source[bytes.LastIndexByte(source[:at], '\n')+1 : at]
}

// isComment tells "# note" from a title, and a line above "---" from one that is underlined.
func isComment(heading *ast.Heading, source []byte) bool {
	if heading.Lines().Len() == 0 {
		return true
	}
	title := heading.Lines().At(0)
	if marks := lineBefore(source, title.Start); !bytes.HasPrefix(marks, []byte("#")) {
		return true
	}
	if heading.Level > 1 {
		return false
	}
	first, _ := utf8.DecodeRune(title.Value(source))
	next, isProse := heading.NextSibling().(*ast.Paragraph)
	return unicode.IsLower(first) || isProse && !sentence().Match(source[next.Lines().At(0).Start:])
}

// holdsCode looks for lines that are code, or whose indent says something.
func holdsCode(paragraph ast.Node, source []byte) bool {
	margin, inItem := 0, paragraph.Parent().Kind() == ast.KindListItem
	for i := range paragraph.Lines().Len() {
		segment := paragraph.Lines().At(i)
		segment = segment.TrimLeftSpace(source)
		indent := len(lineBefore(source, segment.Start))
		if i == 0 && paragraph.Parent().Kind() != ast.KindDocument {
			margin = indent
		}
		// An item such as "- status: ok" reads the same with a bullet.
		if indent != margin || (i > 0 || !inItem) && codeLine().Match(bytes.TrimSpace(segment.Value(source))) {
			return true
		}
	}
	return false
}

func renumbers(list *ast.List, source []byte) bool {
	for item, number := list.FirstChild(), list.Start; item != nil; item, number = item.NextSibling(), number+1 {
		line := source[min(item.Pos(), len(source)):] // after a tab, goldmark counts columns as bytes
		if !bytes.HasPrefix(bytes.TrimLeft(line, " \t"), append(strconv.AppendInt(nil, int64(number), 10), list.Marker)) {
			return true
		}
	}
	return false
}

// wrapsWords reports whether the marks at a place open and close around whole words, unlike those of a*b*c or of */*.go.
func wrapsWords(source []byte, at, width int) bool {
	inside, after, _ := bytes.Cut(source[at+width:], source[at:at+width])
	before, _ := utf8.DecodeLastRune(source[:at])
	first, _ := utf8.DecodeRune(inside)
	next, _ := utf8.DecodeRune(after)
	joins := func(r rune) bool { return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '/') }
	return !joins(before) && !joins(next) && first != '.' && first != '/' && first != ','
}
