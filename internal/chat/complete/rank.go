package complete

import (
	"strings"
	"unicode/utf8"
)

// The ways in which a path can match, best first. Its base is its last part.
const (
	isBase = iota
	beginsBase
	inBase
	inPath
	strewnInBase
	strewnInPath
)

// rank orders matches, lowest first: by their way, how scattered they are, depth, being hidden, and length.
type rank [5]int

// rankOf matches a path that has the query's letters in their order.
func rankOf(path, query string) (rank, bool) {
	scatter, matches := scatterOf(path, query)
	listsFolder := query == "" || strings.HasSuffix(query, "/")
	if !matches || listsFolder && path == query {
		return rank{}, false
	}
	whole := strings.TrimSuffix(path, "/")
	base := whole[strings.LastIndexByte(whole, '/')+1:]
	stem, _, _ := strings.Cut(base, ".")
	var way, hidden, length int
	switch {
	case query == "" || base == query || stem == query || whole == query:
		way, scatter = isBase, 0
	case strings.HasPrefix(base, query) || strings.Contains(query, "/") && strings.HasPrefix(path, query):
		way, scatter = beginsBase, 0
	case strings.Contains(base, query):
		way, scatter = inBase, 0
	case strings.Contains(path, query):
		way, scatter = inPath, 0
	default:
		way = strewnInPath
		if within, ok := scatterOf(base, query); ok {
			way, scatter = strewnInBase, within
		}
	}
	if stem == "" {
		hidden = 1
	}
	if !listsFolder {
		length = len(path)
	}
	return rank{way, scatter, strings.Count(whole, "/"), hidden, length}, true
}

// scatterOf counts the jumps from one letter of the query to the next. A jump into the middle of a word counts double.
func scatterOf(text, query string) (scatter int, matches bool) {
	for _, letter := range query {
		at := strings.IndexRune(text, letter)
		switch {
		case at < 0:
			return 0, false
		case at == 0:
		case strings.IndexByte("/._-: ", text[at-1]) >= 0:
			scatter++
		default:
			scatter += 2
		}
		_, size := utf8.DecodeRuneInString(text[at:])
		text = text[at+size:]
	}
	return scatter, true
}
