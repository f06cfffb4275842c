package jsonx

import (
	"bytes"
	"slices"
	"strconv"
	"unicode/utf8"
)

const (
	// leastItems is how many items of an array or object are kept, however large they are.
	leastItems = 16
	// cutDepth is how deep a cut looks, since each level reads its bytes again.
	cutDepth = 16
	// markSize is room for any mark.
	markSize = 32
)

func mark(left int) string { return "… [" + strconv.Itoa(left) + " bytes cut]" }

// Cut shortens valid JSON to about room bytes, and keeps its shape. Small values stay whole, and the large ones share
// what is left: a string ends in a mark, and an array or object loses its last items. It leaves data as it is.
func Cut(data []byte, room int) Raw {
	if len(data) <= room {
		return data
	}
	return appendCut(nil, bytes.Trim(data, space), room, cutDepth)
}

func appendCut(dst, value []byte, room, depth int) []byte {
	switch {
	case len(value) <= max(room, markSize):
		return append(dst, value...)
	case value[0] == '"':
		return appendCutString(dst, value, room)
	case value[0] != '[' && value[0] != '{':
		return AppendString(dst, mark(len(value)))
	}
	var keys, items [][]byte
	shares := sharing{room: room}
	for rest := value[1 : len(value)-1]; depth > 0; {
		var key, item []byte
		item, rest = nextValue(rest)
		if value[0] == '{' {
			key = item
			item, rest = nextValue(rest)
		}
		if len(item) == 0 || !shares.take(len(key)+len(":,"), len(item)) {
			break
		}
		keys, items = append(keys, key), append(items, item)
	}
	dst, share := append(dst, value[0]), shares.level()
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		if keys[i] != nil {
			dst = append(append(dst, keys[i]...), ':')
		}
		dst = appendCut(dst, item, share, depth-1)
	}
	return append(dst, value[len(value)-1])
}

func appendCutString(dst, quoted []byte, room int) []byte {
	end := 1
	for {
		_, size := utf8.DecodeRune(quoted[end:])
		switch next := quoted[end:]; {
		case next[0] != '\\':
		case next[1] != 'u':
			size = len(`\n`)
		case (next[2] == 'd' || next[2] == 'D') && bytes.ContainsAny(next[3:4], "89abAB") && bytes.HasPrefix(next[6:], []byte(`\u`)):
			size = len(`\ud83d\ude00`)
		default:
			size = len(`\u0000`)
		}
		if end+size > room-markSize {
			return append(append(append(dst, quoted[:end]...), mark(len(quoted)-1-end)...), '"')
		}
		end += size
	}
}

// sharing divides room among items.
type sharing struct {
	room, promised int
	sizes          []int
}

// take adds an item, if its overhead and a useful part of its size still fit.
func (s *sharing) take(overhead, size int) bool {
	least := min(size, max(s.room/(2*leastItems), markSize))
	if s.promised+overhead+least > s.room {
		return false
	}
	s.room, s.promised, s.sizes = s.room-overhead, s.promised+least, append(s.sizes, size)
	return true
}

// level is the size to which the larger items must be cut.
func (s *sharing) level() int {
	slices.Sort(s.sizes)
	room := s.room
	for i, size := range s.sizes {
		if share := room / (len(s.sizes) - i); size > share {
			return share
		}
		room -= size
	}
	return s.room
}

// Head is at most the first n bytes of s, up to the start of a character.
func Head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for least := max(n-utf8.UTFMax+1, 0); n > least && !utf8.RuneStart(s[n]); {
		n--
	}
	return s[:n]
}

func cutString(s string, room int) string {
	head := Head(s, max(room-markSize, 0))
	return head + mark(len(s)-len(head))
}
