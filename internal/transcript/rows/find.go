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
	// around bounds the text given on each side of a match, in bytes.
	around = 60
)

// Find searches every row as it is drawn. Each is read once, when it has closed, and then let go.
func (l Log) Find(request messages.Find) (messages.Found, error) {
	s := search{needle: folded(request.Text), limit: cmp.Or(request.Limit, defaultMatches)}
	s.Matches = []messages.Match{}
	if s.needle == "" {
		return s.Found, nil
	}
	var waiting []*entry
	sweep := func(all bool) {
		waiting = slices.DeleteFunc(waiting, func(e *entry) bool {
			if e.open && !all {
				return false
			}
			if row, ok := e.draw(l.Context, true); ok {
				s.row(&row)
			}
			return true
		})
	}
	f := newFold(0)
	f.began = func(e *entry) { waiting = append(waiting, e) }
	err := l.ahead(f, 0, func(int) bool {
		sweep(false)
		return true
	})
	sweep(true)
	return s.Found, err
}

type search struct {
	messages.Found
	needle string
	limit  int
}

// row adds a row's matches in their place: rows do not close in the order they began.
func (s *search) row(row *messages.Row) {
	at, _ := slices.BinarySearchFunc(s.Matches, row.Seq, func(m messages.Match, seq int64) int { return cmp.Compare(m.Seq, seq) })
	var matches []messages.Match
	for _, text := range drawn(row) {
		rest := folded(text)
		s.Total += strings.Count(rest, s.needle)
		for end := 0; at+len(matches) < s.limit; {
			skipped, after, ok := strings.Cut(rest, s.needle)
			if !ok {
				break
			}
			start := advance(text, end, skipped)
			end, rest = advance(text, start, s.needle), after
			before := strings.ToValidUTF8(text[max(start-around, 0):start], "")
			following, _, _ := strings.Cut(jsonx.Head(text[end:], around), "\n")
			matches = append(matches, messages.Match{
				Seq: row.Seq, Kind: row.Kind, Nth: len(matches), Text: strings.Clone(text[start:end]),
				Before: strings.Clone(before[strings.LastIndexByte(before, '\n')+1:]), After: strings.Clone(following),
			})
		}
	}
	s.Matches = slices.Insert(s.Matches, at, matches...)
	s.Matches = s.Matches[:min(len(s.Matches), s.limit)]
}

// folded erases case, a character for a character. Their lengths in bytes may change.
func folded(s string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, s)
}

// advance moves through text by as many characters as over has.
func advance(text string, at int, over string) int {
	for range over {
		_, size := utf8.DecodeRuneInString(text[at:])
		at += size
	}
	return at
}
