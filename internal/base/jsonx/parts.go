package jsonx

import (
	"bytes"
	"slices"
)

const space = " \t\r\n"

// maxFields is more members than any object has whose members are looked up by name.
const maxFields = 10_000

// Fields borrows the members of a valid object, and passes over their strings without reading them. Any other value has none.
func Fields(data []byte) map[string]Raw {
	if !bytes.HasPrefix(data, []byte{'{'}) {
		return nil
	}
	fields := map[string]Raw{}
	for key, rest := nextValue(data[1 : len(data)-1]); len(key) > 0 && len(fields) < maxFields; key, rest = nextValue(rest) {
		name := string(bytes.Trim(key, `"`))
		if bytes.IndexByte(key, '\\') >= 0 {
			name = Lenient[string](key)
		}
		fields[name], rest = nextValue(rest)
	}
	return fields
}

// Items borrows the first items of a valid array, and reports whether there are more. Any other value has none.
// Decoding all of a long array can cost a hundred times its bytes.
func Items(data []byte, most int) (items []Raw, more bool) {
	if !bytes.HasPrefix(data, []byte{'['}) {
		return nil, false
	}
	for item, rest := nextValue(data[1 : len(data)-1]); len(item) > 0; item, rest = nextValue(rest) {
		if len(items) == most {
			return items, true
		}
		items = append(items, item)
	}
	return items, false
}

// nextValue takes a key or a value from the inside of an array or object. It is empty at the end.
func nextValue(inside []byte) (value, rest []byte) {
	inside = bytes.TrimLeft(inside, space+",:")
	for i, depth := 0, 0; i < len(inside); i++ {
		switch inside[i] {
		case '"':
			i = closingQuote(inside, i)
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case ',', ':':
			if depth == 0 {
				return slices.Clip(bytes.TrimRight(inside[:i], space)), inside[i:]
			}
		}
	}
	return slices.Clip(bytes.TrimRight(inside, space)), nil
}

// closingQuote finds the end of the string that opens at an offset, or else that of data.
func closingQuote(data []byte, at int) int {
	for {
		next := bytes.IndexByte(data[at+1:], '"')
		if next < 0 {
			return len(data)
		}
		at += 1 + next
		if backslashes := at - len(bytes.TrimRight(data[:at], `\`)); backslashes%2 == 0 {
			return at
		}
	}
}
