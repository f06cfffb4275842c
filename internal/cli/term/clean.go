// Package term writes to terminals and pipes. Every character for a terminal passes through [Clean] or
// [CleanJSON], so the only escape sequences that reach a terminal are the program's own.
package term

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/acpmux-actors/acpmux-actors/internal/base/visible"
)

// unsafe reports whether a terminal would act on r, or reorder the text around it.
func unsafe(r rune) bool {
	return unicode.IsControl(r) || '\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

// Clean makes text harmless. Newlines and tabs stay, carriage returns go, and other control
// characters become visible, as in "␛[2J". Removing whole sequences would let a command hide
// part of itself from the person asked to allow it. Text may be cleaned piece by piece.
func Clean(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, cleaned) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case !cleaned(r):
			out.WriteRune(r)
		case r != '\r':
			out.WriteString(visible.Mark(r))
		}
	}
	return out.String()
}

func cleaned(r rune) bool { return r != '\n' && r != '\t' && unsafe(r) }

// marked is [Clean] for a whole text that a person reads, in which even the harmless characters without a shape must show.
func marked(text string) string { return Clean(visible.Text(text)) }

// Line marks what has no shape, in a text that must stay on one line.
func Line(text string) string {
	return marked(strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || r == '\u2028' || r == '\u2029' {
			return ' '
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n")))
}

// CleanJSON escapes the unsafe characters that JSON allows in a string. The value is unchanged.
func CleanJSON(data []byte) []byte {
	out := make([]byte, 0, len(data)+1)
	for _, r := range string(data) {
		if r > '~' && unsafe(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

// Fit cuts a line to a number of columns, between characters, and marks the cut.
func Fit(line string, columns int) string {
	used, cut, state := 0, 0, -1
	for rest := line; rest != ""; {
		var width int
		_, rest, width, state = uniseg.FirstGraphemeClusterInString(rest, state)
		if used += width; used > columns {
			return line[:cut] + "…"
		}
		if used < columns {
			cut = len(line) - len(rest)
		}
	}
	return line
}
