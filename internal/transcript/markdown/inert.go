package markdown

import (
	"iter"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
)

// OwnHeadings is how many levels of heading belong to a document that quotes others' Markdown.
const OwnHeadings = 3

// harmless begins the address of a page, of mail, or of something relative.
const harmless = `(?:(?i:https?://|mailto:)|[\w.%~-]*(?:[/?#)]|$))`

var (
	// live finds what begins a tag, an image, a link or a link's definition. Its first three choices are safe as they are.
	live            = lazy.Regexp(`\\.|<https?://[^\s<>]*>|\]\(` + harmless + `|<[A-Za-z/!?]|!\[|\]\(|(?m:^ *\[[^\[\]<\n]*\]:)`)
	harmlessAddress = lazy.Regexp(`^` + harmless)

	// readers take HTML, as other programs do. The two differ on where code begins.
	readers = sync.OnceValue(func() []parser.Parser {
		return []parser.Parser{goldmark.New().Parser(), goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser()}
	})
)

// Defuse changes as little as it can for a text to be part of a document: outside code it escapes what would be live, and it lowers headings.
// It does not handle every text, so the document is to be held to [Inert]. It fails for one that would cost too much to parse.
func Defuse(source string) (_ string, ok bool) {
	if !affordable(source) {
		return "", false
	}
	if !strings.ContainsAny(source, "<[]#") {
		return source, true
	}
	var out strings.Builder
	done := 0
	upTo := func(at int) {
		if at > done {
			out.WriteString(live().ReplaceAllStringFunc(source[done:at], defused))
			done = at
		}
	}
	keep := func(code text.Segment) {
		upTo(code.Start)
		if code.Stop > done {
			out.WriteString(source[done:code.Stop])
			done = code.Stop
		}
	}
	for n := range descendants(grammar.Parse(text.NewReader([]byte(source)))) {
		switch n := n.(type) {
		case *ast.FencedCodeBlock, *ast.CodeBlock:
			for i := range n.Lines().Len() {
				keep(n.Lines().At(i))
			}
		case *ast.Text:
			if n.Parent().Kind() == ast.KindCodeSpan {
				keep(n.Segment)
			}
		case *ast.Heading:
			if at := n.Pos(); at >= done && at < len(source) && source[at] == '#' {
				upTo(at)
				out.WriteString(strings.Repeat("#", min(OwnHeadings, 6-n.Level)))
			}
		}
	}
	upTo(len(source))
	return out.String(), true
}

func defused(found string) string {
	last := len(found) - 1
	switch {
	case found[0] == '<' && last == 1: // not every reader takes a backslash for this one
		return "&lt;" + found[1:]
	case found == "![", found == "](", found[0] != '\\' && strings.HasSuffix(found, "]:"):
		return found[:last] + `\` + found[last:]
	}
	return found
}

// Inert reports whether a section of a document runs and loads nothing, has one heading of the document's, and leaves what follows it alone.
func Inert(section string) bool {
	source := []byte(section + "\n\n# next")
	for _, reader := range readers() {
		headings := 0
		for n := range descendants(reader.Parse(text.NewReader(source))) {
			if heading, is := n.(*ast.Heading); is && heading.Level <= OwnHeadings {
				headings++
				if headings == 2 && heading.Pos() != len(section)+len("\n\n") {
					return false
				}
			}
			if acts(n, source) {
				return false
			}
		}
		if headings != 2 {
			return false
		}
	}
	return true
}

func acts(node ast.Node, source []byte) bool {
	switch n := node.(type) {
	case *ast.HTMLBlock, *ast.RawHTML, *ast.LinkReferenceDefinition:
		return true
	case *ast.Image:
		return !strings.HasPrefix(string(n.Destination), "data:image/")
	case *ast.Link:
		return !harmlessAddress().Match(n.Destination)
	case *ast.AutoLink:
		return n.AutoLinkType == ast.AutoLinkURL && !harmlessAddress().Match(n.URL(source))
	}
	return false
}

// descendants yields them in the order of the text.
func descendants(root ast.Node) iter.Seq[ast.Node] {
	return func(yield func(ast.Node) bool) {
		_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // this walker has no errors
			if entering && !yield(n) {
				return ast.WalkStop, nil
			}
			return ast.WalkContinue, nil
		})
	}
}
