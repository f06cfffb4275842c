package composer

import (
	"fmt"
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

// The textarea drops control characters, turns tabs into spaces, and is slow with much text. So it is given code, in which
// each of those has a stand-in: a head that names it, and a filler for each further column of its label.
const (
	// firstHead begins Unicode's last private plane, and filler ends it.
	firstHead, filler = '\U00100000', '\U0010FFFD'
	// A tab's stand-in is made of rare spaces, so that it parts words.
	tabHead, tabFiller = '\u2000', '\u2001'
	tabCode            = "\u2000\u2001\u2001\u2001"

	// Text of more lines or characters is folded into one stand-in.
	foldLines, foldCharacters = 100, 4000
)

type standIn struct{ text, label string }

// standIns are known by their heads.
type standIns map[rune]standIn

func isFiller(r rune) bool { return r == filler || r == tabFiller }

func large(text string) bool {
	return len(text) > utf8.UTFMax*foldCharacters || utf8.RuneCountInString(text) > foldCharacters || strings.Count(text, "\n") > foldLines
}

// needsStandIn reports whether the textarea would change a character, or a terminal could not show it.
func needsStandIn(character string) bool {
	return character != "\n" && term.Line(character) != character || strings.ContainsFunc(character, func(r rune) bool {
		return r >= firstHead || r == tabHead || r == tabFiller || r == utf8.RuneError
	})
}

func (s standIns) encode(text string) string {
	if large(text) {
		return s.fold(text)
	}
	var code strings.Builder
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		if !needsStandIn(characters.Str()) {
			code.WriteString(characters.Str())
			continue
		}
		for _, r := range characters.Str() {
			switch part := string(r); {
			case r == '\t':
				code.WriteString(tabCode)
			case needsStandIn(part):
				code.WriteString(s.add(standIn{part, term.Line(part)}))
			default:
				code.WriteString(part)
			}
		}
	}
	if large(code.String()) {
		return s.fold(text)
	}
	return code.String()
}

func (s standIns) fold(text string) string {
	label := fmt.Sprintf("[%d characters]", utf8.RuneCountInString(text))
	if lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1; lines > 1 {
		label = fmt.Sprintf("[%d lines]", lines)
	}
	return s.add(standIn{text, label})
}

func (s standIns) add(added standIn) (code string) {
	head := firstHead + rune(len(s))
	for s[head].text != "" {
		head++
	}
	s[head] = added
	return string(head) + strings.Repeat(string(filler), utf8.RuneCountInString(added.label)-1)
}

// keepOnly forgets those that the code no longer has.
func (s standIns) keepOnly(code string) {
	used := map[rune]bool{}
	for _, r := range code {
		if r >= firstHead {
			used[r] = true
		}
	}
	maps.DeleteFunc(s, func(head rune, _ standIn) bool { return !used[head] })
}

func (s standIns) decode(code string) string {
	var text strings.Builder
	for _, r := range code {
		switch {
		case isFiller(r):
		case r == tabHead:
			text.WriteByte('\t')
		case r >= firstHead:
			text.WriteString(s[r].text)
		default:
			text.WriteRune(r)
		}
	}
	return text.String()
}

// size is the length of what the code stands for.
func (s standIns) size(code string) (bytes int) {
	for _, r := range code {
		switch {
		case isFiller(r):
		case r == tabHead:
			bytes++
		case r >= firstHead:
			bytes += len(s[r].text)
		default:
			bytes += utf8.RuneLen(r)
		}
	}
	return bytes
}

// label puts the labels in the place of the stand-ins of a drawn text, in which they may run over a line's end.
func (s standIns) label(drawn string) string {
	var rest string
	return strings.Map(func(r rune) rune {
		if r < firstHead {
			return r
		}
		if r != filler {
			rest = s[r].label
		}
		r, size := utf8.DecodeRuneInString(rest)
		rest = rest[size:]
		return r
	}, drawn)
}
