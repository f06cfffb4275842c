// Package jsonx fixes the JSON options used everywhere in the project.
//
// Agents cut strings in the middle of a character and repeat keys, so reading
// tolerates both. Writing replaces what is not UTF-8.
package jsonx

import (
	"bytes"
	stdjson "encoding/json"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Raw is JSON kept as it was written.
type Raw = stdjson.RawMessage

// Object is a JSON object built in place.
type Object = map[string]any

var options = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true),
	json.Deterministic(true),
)

// Unmarshal decodes data into v. Keys are case-sensitive and unknown ones are ignored.
func Unmarshal(data []byte, v any) error { return json.Unmarshal(data, v, options) }

var borrowing = json.JoinOptions(options, json.WithUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, raw *Raw) error {
	value, err := dec.ReadValue()
	*raw = Raw(slices.Clip(value))
	return err
})))

// Borrow is [Unmarshal] for data that never changes: each [Raw] in v is a part of it, and no copy.
func Borrow(data []byte, v any) error { return json.Unmarshal(data, v, borrowing) }

// Marshal encodes v on one line, with map keys sorted.
func Marshal(v any) ([]byte, error) { return json.Marshal(v, options) }

// MarshalSparse is [Marshal] without the fields that are zero, so that a nil [Raw] is not read back as null.
func MarshalSparse(v any) ([]byte, error) {
	return json.Marshal(v, options, json.OmitZeroStructFields(true))
}

// Must encodes a value of the project's own making, for which an error is a bug.
func Must(v any) Raw {
	data, err := Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// MustLarge is [Must] for a value that may be huge, which a buffer that grows would copy several times.
func MustLarge(v any) Raw {
	const large = 1 << 20
	weight := Weigh(v)
	if weight < large {
		return Must(v)
	}
	out := bytes.NewBuffer(make([]byte, 0, weight+weight/3)) // the encoder wants a quarter to spare
	if err := json.MarshalWrite(out, v, options); err != nil {
		panic(err)
	}
	return out.Bytes()
}

// AppendString appends s as a JSON string.
func AppendString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // the only error is invalid UTF-8, which is replaced
	return dst
}

// Lenient decodes as much as it can of a value whose shape varies. The rest reads as absent.
func Lenient[T any](data []byte) (v T) {
	if len(data) > 0 {
		_ = Unmarshal(data, &v)
	}
	return v
}
