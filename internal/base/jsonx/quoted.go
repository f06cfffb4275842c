package jsonx

import (
	"bytes"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Quoted is a valid JSON string as it was written, quotes and all.
type Quoted []byte

// AsQuoted reports whether data is one string, with nothing around it.
func AsQuoted(data []byte) (Quoted, bool) {
	if len(data) < 2 || data[0] != '"' || data[len(data)-1] != '"' {
		return nil, false
	}
	for _, b := range data[1 : len(data)-1] {
		if b < ' ' || b == '"' || b == '\\' {
			_, err := jsontext.AppendUnquote(make([]byte, 0, 64), data)
			return data, err == nil || Unmarshal(data, new(string)) == nil // which lets invalid UTF-8 pass
		}
	}
	return data, true
}

// LeadingQuoted is the string that data begins with, if any.
func LeadingQuoted(data []byte) (Quoted, bool) {
	if len(data) == 0 {
		return nil, false
	}
	return AsQuoted(data[:min(closingQuote(data, 0)+1, len(data))])
}

// Unquote decodes the string.
func (q Quoted) Unquote() string {
	if inner := q[1 : len(q)-1]; bytes.IndexByte(inner, '\\') < 0 && utf8.Valid(inner) {
		return string(inner)
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, 64), q) // the only error is invalid UTF-8, which is replaced
	return string(text)
}
