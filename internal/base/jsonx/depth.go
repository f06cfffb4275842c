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

// MaxValues bounds the values in an agent's message, each of which may take a hundred times its bytes once decoded.
const MaxValues = 200_000

// Shorten ends each array and object after a few items once data has had [MaxValues], and reports whether that took anything.
// What follows a long list thus keeps its shape. It leaves data as it is.
func Shorten(data []byte) ([]byte, bool) {
	const few = 64
	if !Wider(data, MaxValues) {
		return data, false
	}
	var kept []byte
	commas := []int{0} // of each open array and object
	total, from, endingAt := 0, 0, 0
	for i := 0; i < len(data); i++ {
		depth := len(commas) - 1
		switch data[i] {
		case '"':
			i = closingQuote(data, i)
		case '[', '{':
			commas = append(commas, 0)
		case ',':
			total, commas[depth] = total+1, commas[depth]+1
			if endingAt == 0 && depth > 0 && total > MaxValues && commas[depth] >= few {
				kept, from, endingAt = append(kept, data[from:i]...), len(data), depth
			}
		case ']', '}':
			if depth > 0 && depth == endingAt {
				from, endingAt = i, 0
			}
			commas = commas[:max(depth, 1)]
		}
	}
	if kept == nil {
		return data, false
	}
	return append(kept, data[from:]...), true
}
