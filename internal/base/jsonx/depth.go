package jsonx

import "bytes"

// MaxDepth bounds the nesting of what comes in. Decoders give up at 10,000, so there is room to wrap it in a record and a reply.
const MaxDepth = 500

// Pruned stands for an array or object beyond [MaxDepth].
const Pruned = `"[nested too deeply]"`

// Prune replaces what lies deeper than [MaxDepth] with [Pruned], and reports whether there was any. It leaves data as it is.
func Prune(data []byte) ([]byte, bool) {
	if len(data) <= MaxDepth || bytes.Count(data, []byte{'['})+bytes.Count(data, []byte{'{'}) <= MaxDepth {
		return data, false
	}
	var kept []byte
	depth, from := 0, 0
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			i = closingQuote(data, i)
		case '[', '{':
			depth++
			if depth == MaxDepth+1 {
				kept, from = append(append(kept, data[from:i]...), Pruned...), len(data)
			}
		case ']', '}':
			depth--
			if depth == MaxDepth {
				from = i + 1
			}
		}
	}
	if kept == nil {
		return data, false
	}
	return append(kept, data[from:]...), true
}

// Wider reports whether data has more than so many commas between its values.
func Wider(data []byte, most int) bool {
	if len(data) <= most {
		return false
	}
	for i := 0; i < len(data) && most >= 0; i++ {
		switch data[i] {
		case '"':
			i = closingQuote(data, i)
		case ',':
			most--
		}
	}
	return most < 0
}
