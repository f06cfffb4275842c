package transcript

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
)

var (
	attribute     = lazy.Regexp(`^([\pL\p{Nd}_:.\-]+)="([^"]*)"`)
	entity        = lazy.Regexp(`&(?:lt|gt|quot|apos|amp|#[0-9]+|#x[0-9a-fA-F]+);`)
	namedEntities = map[string]string{"&lt;": "<", "&gt;": ">", "&quot;": `"`, "&apos;": "'", "&amp;": "&"}
)

// element is text that Claude Code has put in tags. It is no XML: its content need not be escaped.
type element struct {
	tag, content string
	attributes   map[string]string
}

// cutElement cuts off the element that opens text, if it has one of the tags.
func cutElement(text string, tags ...string) (e element, rest string, ok bool) {
	end := strings.IndexAny(text, "> \t\n")
	if end < 1 || text[0] != '<' || !slices.Contains(tags, text[1:end]) {
		return element{}, "", false
	}
	e, rest = element{tag: text[1:end], attributes: map[string]string{}}, text[end:]
	for startsWithSpace(rest) {
		rest = trimStart(rest)
		m := attribute().FindStringSubmatch(rest)
		if m == nil {
			return element{}, "", false
		}
		e.attributes[m[1]], rest = cmp.Or(e.attributes[m[1]], decoded(m[2])), rest[len(m[0]):]
	}
	inner, opened := strings.CutPrefix(rest, ">")
	if !opened {
		return element{}, "", false
	}
	closings := []string{">", ` id="` + e.attributes["id"] + `">`} // a closing tag may repeat the id
	for at := 0; ; {
		next := strings.Index(inner[at:], "</"+e.tag)
		if next < 0 {
			return element{}, "", false
		}
		e.content, at = inner[:at+next], at+next+len("</"+e.tag)
		for _, closing := range closings {
			if rest, closed := strings.CutPrefix(inner[at:], closing); closed {
				return e, trimStart(rest), true
			}
		}
	}
}

// attribute is the first of the keys' values that is not blank.
func (e element) attribute(keys ...string) (value string) {
	for _, key := range keys {
		value = cmp.Or(value, e.attributes[key])
	}
	return value
}

// child is the decoded content of the first element within that has the tag.
func (e element) child(tag string) string {
	if at := strings.Index(e.content, "<"+tag+">"); at >= 0 {
		if child, _, ok := cutElement(e.content[at:], tag); ok {
			return decoded(child.content)
		}
	}
	return ""
}

// decoded replaces XML's entities in one pass, and trims.
func decoded(text string) string { return strings.TrimSpace(unescaped(text)) }

func unescaped(text string) string {
	return entity().ReplaceAllStringFunc(text, func(e string) string {
		if s, ok := namedEntities[e]; ok {
			return s
		}
		digits, base := e[2:len(e)-1], 10
		if digits[0] == 'x' {
			digits, base = digits[1:], 16
		}
		if n, err := strconv.ParseInt(digits, base, 32); err == nil && n != 0 && utf8.ValidRune(rune(n)) {
			return string(rune(n))
		}
		return e
	})
}
