package transcript

import (
	"strings"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The kinds of [messages.ToolResult].
const (
	Text     = "text"
	Markdown = "markdown"
	JSON     = "json"
	Verbatim = "verbatim"
)

const (
	maxRead      = 2_000_000
	maxMarkdown  = 20_000
	maxEnvelopes = 6
	maxDepth     = 64
	// maxPretty bounds indented JSON in bytes, since deep margins can make it a hundred times longer.
	maxPretty = 8 << 20
)

var (
	contextTags = []string{"system-reminder", "in-app-browser-context", "environment_context", "ide_selection", "ide_opened_file"}
	// markdownMark opens a heading, a list item or a quote.
	markdownMark = lazy.Regexp(`^(?:#{1,6}|[ \t]*(?:[-*+]|[0-9]+[.)])|>) `)
	// tableRule lies under the header of a table that has no outer pipes.
	tableRule = lazy.Regexp(`^ *:?-+:? *(?:\| *:?-+:? *)+$`)
)

// ReadToolResult takes what a tool said out of the JSON that carried it. What a shell printed is left as it is.
func ReadToolResult(output string, shell bool) messages.ToolResult {
	if shell || longerThan(output, maxRead) {
		return messages.ToolResult{Kind: Verbatim, Text: output}
	}
	failed := false
	for taken := 0; ; taken++ {
		output = withoutContext(output)
		doc, ok := parse(output)
		if !ok {
			return readText(output, failed)
		}
		if strings.Contains(strings.TrimSpace(output), "\n") {
			return messages.ToolResult{Kind: Verbatim, Text: output, Error: failed}
		}
		if texts, marked, ok := unwrap(doc); ok && taken < maxEnvelopes {
			output, failed = texts, failed || marked
			continue
		}
		if pretty, ok := doc.pretty(); ok {
			return messages.ToolResult{Kind: JSON, Text: pretty, Error: failed}
		}
		return messages.ToolResult{Kind: Verbatim, Text: output, Error: failed}
	}
}

func longerThan(s string, characters int) bool {
	return len(s) > characters && utf8.RuneCountInString(s) > characters
}

func readText(text string, failed bool) messages.ToolResult {
	if line, ok := strings.CutSuffix(text, "\n"); ok {
		text = strings.TrimSuffix(line, "\r")
	}
	if looksLikeMarkdown(text) {
		return messages.ToolResult{Kind: Markdown, Text: text, Error: failed}
	}
	return messages.ToolResult{Kind: Text, Text: text, Error: failed}
}

func looksLikeMarkdown(text string) bool {
	if longerThan(text, maxMarkdown) {
		return false
	}
	for line := range strings.Lines(text) {
		line = trimEnd(line)
		mark := markdownMark().FindString(line)
		if mark != "" && !startsWithSpace(line[len(mark):]) || strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") ||
			len(line) > 1 && line[0] == '|' && line[len(line)-1] == '|' || tableRule().MatchString(line) {
			return true
		}
	}
	return false
}

// withoutContext drops the blocks that a host put before and after the tool's own words.
func withoutContext(s string) string {
	for n := openingBlock(trimStart(s)); n > 0; n = openingBlock(s) {
		s = trimStart(trimStart(s)[n:])
	}
	for at := closingBlock(trimEnd(s)); at >= 0; at = closingBlock(s) {
		s = trimEnd(s[:at])
	}
	return s
}

// opens says whether s starts with tag's opening tag, with or without attributes.
func opens(s, tag string) bool {
	rest, ok := strings.CutPrefix(s, "<"+tag)
	return ok && (strings.HasPrefix(rest, ">") || startsWithSpace(rest))
}

// lastOpening is where tag last opens in s, or -1.
func lastOpening(s, tag string) int {
	at := len(s)
	for {
		if at = strings.LastIndex(s[:at], "<"+tag); at < 0 || opens(s[at:], tag) {
			return at
		}
	}
}

// openingBlock is the length of the context block that s starts with, or 0.
func openingBlock(s string) int {
	for _, tag := range contextTags {
		if !opens(s, tag) {
			continue
		}
		closing := "</" + tag + ">"
		if head, _, ok := strings.Cut(s, closing); ok && lastOpening(head, tag) == 0 && strings.Contains(head, ">") {
			return len(head) + len(closing)
		}
	}
	return 0
}

// closingBlock is where the context block that s ends with starts, or -1.
func closingBlock(s string) int {
	for _, tag := range contextTags {
		closing := "</" + tag + ">"
		if head, ok := strings.CutSuffix(s, closing); ok {
			if at := lastOpening(head, tag); at >= 0 && strings.Contains(head[at:], ">") && !strings.Contains(head[at:], closing) {
				return at
			}
		}
	}
	return -1
}

// Pretty prints JSON on lines without unwrapping it. Any other text stays as it is.
func Pretty(text string) string {
	if longerThan(text, maxRead) {
		return text
	}
	if doc, ok := parse(text); ok {
		if pretty, ok := doc.pretty(); ok {
			return pretty
		}
	}
	return text
}
