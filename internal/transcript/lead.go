package transcript

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/base/lazy"
)

const (
	wordChars      = `\pL\pM\p{Nd}_.@/\-`
	word           = `([` + wordChars + `]+)`
	bracketWord    = `[:` + wordChars + `]+`
	maxBracketName = 64
	// maxLead bounds an opening in bytes, since the patterns take a second for each few megabytes of one word.
	maxLead = 16 << 10
)

var (
	bracketLead = lazy.Regexp(`^\[(` + bracketWord + `(?: ` + bracketWord + `){0,3})\]`)
	fromLead    = lazy.Regexp(`^From ` + word + `:`)
	arrowLead   = lazy.Regexp(`^` + word + `[ \t]*(?:->|→)[ \t]*` + word + `:`)
	counter     = lazy.Regexp(`(?i)^\PL+$|(?:^| )\d+(?:/| of )\d+(?: |$)|^(?:step|part) \d+$`)
	oneLetter   = lazy.Regexp(`^\pL\pM*$`)
	// notSenders are put in brackets by the agents' own tools.
	notSenders = []string{"Request interrupted", "Subagent hand-back", "cmux agent message"}
)

// lead is an opening that names a sender: "[name]", "From name:" or "name -> to:".
type lead struct {
	name, to, body string
	// evident is set if its shape alone shows an agent. People open with the others too.
	evident bool
}

func leadOf(text string) (lead, bool) {
	var l lead
	opening := text[:min(len(text), maxLead)]
	if m := bracketLead().FindStringSubmatch(opening); m != nil && bracketName(m[1]) {
		opening, l.name, l.evident = m[0], m[1], !personsTag(m[1])
	} else if m := fromLead().FindStringSubmatch(opening); m != nil {
		opening, l.name, l.evident = m[0], m[1], agentLike(m[1])
	} else if m := arrowLead().FindStringSubmatch(opening); m != nil && !strings.HasSuffix(m[1], "-") && m[2][0] != '-' && m[2][0] != '/' {
		opening, l.name, l.to = m[0], m[1], m[2]
	} else {
		return lead{}, false
	}
	rest := text[len(opening):]
	if l.body = strings.TrimSpace(rest); l.body == "" || !startsWithSpace(rest) {
		return lead{}, false
	}
	return l, true
}

func bracketName(name string) bool {
	return utf8.RuneCountInString(name) <= maxBracketName &&
		!slices.ContainsFunc(notSenders, func(s string) bool { return strings.HasPrefix(name, s) })
}

// personsTag says whether name is in the style of "WIP", "1/3" or "x".
func personsTag(name string) bool {
	capitals := strings.ContainsFunc(name, unicode.IsUpper) && !strings.ContainsFunc(name, unicode.IsLower)
	return capitals || counter().MatchString(name) || oneLetter().MatchString(name)
}

// agentLike says whether name is one word in the style of "docs-bot" or "hub/tests".
func agentLike(name string) bool {
	pieces := strings.Split(strings.ReplaceAll(name, "/", "-"), "-")
	return len(pieces) > 1 && !slices.Contains(pieces, "") && !strings.ContainsAny(name, " :") &&
		strings.ContainsFunc(name, unicode.IsLetter) && !strings.ContainsFunc(name, unicode.IsUpper)
}

// sameName ignores case, and the host or folder before either name.
func sameName(a, b string) bool {
	return strings.EqualFold(a, b) || strings.EqualFold(shortName(a), b) || strings.EqualFold(a, shortName(b))
}

func shortName(name string) string { return name[strings.LastIndexByte(name, '/')+1:] }

func startsWithSpace(s string) bool {
	r, _ := utf8.DecodeRuneInString(s)
	return unicode.IsSpace(r)
}

func trimStart(s string) string { return strings.TrimLeftFunc(s, unicode.IsSpace) }
func trimEnd(s string) string   { return strings.TrimRightFunc(s, unicode.IsSpace) }
