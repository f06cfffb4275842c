package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// wideTables makes GitHub's tables, but keeps the cells that a row has beyond those of its header.
type wideTables struct{}

func (wideTables) Transform(p *ast.Paragraph, reader text.Reader, pc parser.Context) {
	parent, next := p.Parent(), p.NextSibling()
	extension.NewTableParagraphTransformer().Transform(p, reader, pc)
	made := parent.LastChild()
	if next != nil {
		made = next.PreviousSibling()
	}
	if made.Kind() != gfm.KindTable {
		return
	}
	for row := made.FirstChild(); row != nil; row = row.NextSibling() {
		if lines := row.LastChild().Lines(); lines.Len() > 0 {
			appendCells(row, reader.Source(), lines.At(0).Stop)
		}
	}
}

// appendCells adds those that follow a place in the source, on the same line.
func appendCells(row ast.Node, source []byte, from int) {
	rest, _, _ := bytes.Cut(source[from:], []byte("\n"))
	opening, end := bytes.IndexByte(rest, '|'), len(bytes.TrimRight(rest, " \t\r|"))
	if opening < 0 {
		return
	}
	for start, at := opening+1, opening+1; at <= end; at++ {
		if at < end && (rest[at] != '|' || rest[at-1] == '\\') {
			continue
		}
		words, cell := text.NewSegment(from+start, from+at), gfm.NewTableCell()
		words = words.TrimLeftSpace(source)
		cell.Lines().Append(words.TrimRightSpace(source))
		row.AppendChild(row, cell)
		start = at + 1
	}
}
