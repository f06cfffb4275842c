package rows

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/internal/base/jsonx"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

const (
	defaultMatches = 1000
	// Around bounds the text given on each side of a match, in bytes.
	Around = 60
)

// Find searches every row as it is drawn. Each is read once, when it has closed, and then let go.
func (l Log) Find(request messages.Find) (messages.Found, error) {
	s := search{needle: Folded(request.Text), limit: cmp.Or(request.Limit, defaultMatches)}
	s.Matches = []messages.Match{}
	if s.needle == "" {
		return s.Found, nil
	}
	sweep := NewSweep(l.Context)
	err := l.Scan(l.LastSeq, &scan{Sweep: sweep, each: s.row})
	sweep.Closed(s.row)
	sweep.Open(s.row)
	return s.Found, err
}

type search struct {
	messages.Found
	needle string
	limit  int
}

// row adds a row's matches in their place: rows do not close in the order they began.
func (s *search) row(row Drawn) {
	at, _ := slices.BinarySearchFunc(s.Matches, row.Seq, func(m messages.Match, seq int64) int { return cmp.Compare(m.Seq, seq) })
	var matches []messages.Match
	for _, text := range row.Texts {
		rest := Folded(text)
		s.Total += strings.Count(rest, s.needle)
		for end := 0; at+len(matches) < s.limit; {
			skipped, after, ok := strings.Cut(rest, s.needle)
			if !ok {
				break
			}
			start := advance(text, end, skipped)
			end, rest = advance(text, start, s.needle), after
			match := Excerpt(text, start, end)
			match.Seq, match.Kind, match.Nth = row.Seq, row.Kind, len(matches)
			matches = append(matches, match)
		}
	}
	s.Matches = slices.Insert(s.Matches, at, matches...)
	s.Matches = s.Matches[:min(len(s.Matches), s.limit)]
}

// Excerpt copies a stretch of a text, and what is near it on its line.
func Excerpt(text string, start, end int) messages.Match {
	before := strings.ToValidUTF8(text[max(start-Around, 0):start], "")
	after, _, _ := strings.Cut(jsonx.Head(text[end:], Around), "\n")
	return messages.Match{
		Before: strings.Clone(before[strings.LastIndexByte(before, '\n')+1:]), Text: strings.Clone(text[start:end]), After: strings.Clone(after),
	}
}

// Folded erases case, a character for a character. Their lengths in bytes may change.
func Folded(s string) string {
	var folded strings.Builder
	folded.Grow(len(s))
	kept := 0
	for i, r := range s {
		if r < utf8.RuneSelf && (r < 'A' || r > 'Z') { // most need no change
			continue
		}
		_, size := utf8.DecodeRuneInString(s[i:])
		folded.WriteString(s[kept:i])
		folded.WriteRune(FoldedRune(r))
		kept = i + size
	}
	folded.WriteString(s[kept:])
	return folded.String()
}

// FoldedRune is the one that stands for a character in any case.
func FoldedRune(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

// advance moves through text by as many characters as over has.
func advance(text string, at int, over string) int {
	for range over {
		_, size := utf8.DecodeRuneInString(text[at:])
		at += size
	}
	return at
}
