// Package complete lists what a prompt can name, the agent's commands and the files of the chat's folder,
// and finds the best matches of a few letters among them.
package complete

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

// The bounds on one list.
const (
	maxNames = 300_000
	maxBytes = 24 << 20
)

// Names is a list to choose from. It does not change once it is made.
type Names struct {
	all   []name
	bytes int
	// partial is set if there is more than the list holds.
	partial bool
	// about has the commands' descriptions.
	about map[string]messages.Completion
	// folder is where the names are paths from, if they are.
	folder string
}

type name struct{ text, lower string }

// add passes over a name that cannot be typed. It returns false once the list is full.
func (n *Names) add(text string) bool {
	if len(n.all) == maxNames || n.bytes+len(text) > maxBytes {
		n.partial = true
		return false
	}
	if text != "" && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl) {
		n.all, n.bytes = append(n.all, name{text, strings.ToLower(text)}), n.bytes+len(text)
	}
	return true
}

type candidate struct {
	rank rank
	text string
}

func byRank(a, b candidate) int {
	return cmp.Or(slices.Compare(a.rank[:], b.rank[:]), strings.Compare(a.text, b.text))
}

// Best returns the best matches of a query, whatever its case.
func (n *Names) Best(query string, limit int) messages.Completions {
	query = strings.TrimPrefix(strings.ToLower(query), "./")
	// The spare ones stand in for those that turn out to be deleted.
	best := n.top(query, 2*limit)
	items := []messages.Completion{}
	for _, c := range best {
		if len(items) < limit && n.exists(c.text) {
			items = append(items, cmp.Or(n.about[c.text], messages.Completion{Name: c.text}))
		}
	}
	return messages.Completions{Items: items, Partial: n.partial}
}

func (n *Names) top(query string, count int) (best []candidate) {
	for _, name := range n.all {
		rank, matches := rankOf(name.lower, query)
		c := candidate{rank, name.text}
		if !matches || len(best) == count && byRank(c, best[count-1]) >= 0 {
			continue
		}
		// Git lists a file with a conflict more than once.
		if at, listed := slices.BinarySearchFunc(best, c, byRank); !listed {
			best = slices.Insert(best[:min(len(best), count-1)], at, c)
		}
	}
	return best
}
