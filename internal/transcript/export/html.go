package export

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func htmlHead(h *header) string {
	digest := sha256.Sum256([]byte(style))
	var facts markup
	facts.nodes([]messages.Node{h.facts()})
	return fmt.Sprintf(`<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'sha256-%s'; base-uri 'none'; form-action 'none'">
<meta http-equiv="X-DNS-Prefetch-Control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>%s</style>
</head>
<body>
<header><h1>%[2]s</h1>%[4]s</header>
<main>
`, base64.StdEncoding.EncodeToString(digest[:]), escape(h.Name), style, facts.String())
}

func htmlCard(c *card) string {
	var m markup
	class := c.kind
	if c.subagent != "" {
		class += " nested"
	}
	heading := fmt.Sprintf(`<b>%s</b> <span class="subject">%s</span> <span class="state" data-state="%[3]s">%[3]s</span> <small>%s</small>`,
		c.label, escape(c.subject), escape(c.state), escape(c.details()))
	switch c.kind {
	case messages.RowTool, messages.RowThought, messages.RowPermission, messages.RowSubagent:
		open := " open"
		if c.minor {
			open = ""
		}
		m.wrap(fmt.Sprintf(`<details class="%s"%s><summary>%s</summary>`, class, open, heading), c.body, "</details>\n")
	default:
		m.wrap(fmt.Sprintf(`<section class="%s"><h2>%s</h2>`, class, heading), c.body, "</section>\n")
	}
	return m.String()
}

// tags has the nodes that only wrap their children. The first two levels of heading are the document's own.
var tags = map[string]string{
	"p": "p", "quote": "blockquote", "ul": "ul", "li": "li", "table": "table", "tr": "tr", "em": "em", "strong": "strong", "del": "del",
	"h1": "h3", "h2": "h4", "h3": "h5", "h4": "h6", "h5": "h6", "h6": "h6",
}

var lineClasses = map[string]string{"+": "added", "-": "removed", "@": "gap"}

type markup struct{ strings.Builder }

func escape(text string) string { return html.EscapeString(shown(text)) }

func (m *markup) wrap(before string, nodes []messages.Node, after string) {
	m.WriteString(before)
	m.nodes(nodes)
	m.WriteString(after)
}

func (m *markup) text(before, text, after string) {
	m.wrap(before, []messages.Node{words(text)}, after)
}

func (m *markup) nodes(nodes []messages.Node) {
	for _, n := range nodes {
		switch tag := tags[n.Type]; {
		case tag != "":
			m.wrap("<"+tag+">", n.Children, "</"+tag+">")
		case n.Type == "br", n.Type == "hr":
			m.WriteString("<" + n.Type + ">")
		case n.Type == "th", n.Type == "td":
			m.wrap("<"+n.Type+` class="`+cmp.Or(n.Align, "left")+`">`, n.Children, "</"+n.Type+">")
		case n.Type == "ol":
			m.wrap(fmt.Sprintf(`<ol start="%d">`, n.Start), n.Children, "</ol>")
		case n.Type == "link" && n.Href != "":
			m.wrap(`<a rel="noreferrer" href="`+escape(address(n.Href))+`">`, n.Children, "</a>")
		case n.Type == picture:
			m.WriteString(`<img alt="picture" src="` + n.Href + `">`)
		case n.Type == written:
			m.nodes(n.Children)
		case n.Type == typed:
			m.text(`<p class="typed">`, n.Text, "</p>")
		case n.Type == "code":
			m.text("<code>", n.Text, "</code>")
		case n.Type == "pre" && n.Language == "diff":
			m.diff(n.Text)
		case n.Type == "pre":
			m.text("<pre><code>", n.Text, "</code></pre>")
		default:
			m.WriteString(escape(n.Text))
			m.nodes(n.Children)
		}
	}
}

func (m *markup) diff(text string) {
	m.WriteString("<pre><code>")
	for line := range strings.Lines(text) {
		if class := lineClasses[line[:1]]; class != "" {
			m.text(`<span class="`+class+`">`, line, "</span>")
		} else {
			m.text("", line, "")
		}
	}
	m.WriteString("</code></pre>")
}

// address escapes all that could end a link's address, or hide in it.
func address(href string) string {
	var out []byte
	for _, b := range []byte(href) {
		if b <= ' ' || b > '~' || strings.IndexByte("<>()[]\"'`\\|", b) >= 0 {
			out = fmt.Appendf(out, "%%%02X", b)
		} else {
			out = append(out, b)
		}
	}
	return string(out)
}
