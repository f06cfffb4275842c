package config

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

// parse reads JSON as people and their editors save it. A file with no value reads as null.
func parse(data []byte) (hujson.Value, error) {
	data = toUTF8(data)
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	if err := checkText(data); err != nil {
		return hujson.Value{}, err
	}
	if !bytes.HasSuffix(data, []byte("\n")) {
		data = append(data, '\n') // ends a last comment
	}
	value, err := hujson.Parse(data)
	if err == nil {
		return value, nil
	}
	if null, err := hujson.Parse(append([]byte("null "), data...)); err == nil {
		return null, nil
	}
	cause := strings.TrimPrefix(err.Error(), "hujson: ")
	// The parser quotes the literal, which may be a secret.
	if place, _, found := strings.Cut(cause, "invalid literal"); found {
		cause = place + `not a JSON number, string, true, false or null; a string needs straight double quotes, on one line, with \\ for a backslash`
	}
	return hujson.Value{}, errors.New(cause)
}

// toUTF8 drops a byte-order mark, and decodes the UTF-16 that one announces.
func toUTF8(data []byte) []byte {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	default:
		return bytes.TrimPrefix(data, []byte("\ufeff"))
	}
	var units []uint16
	for rest := data[2:]; len(rest) >= 2; rest = rest[2:] {
		units = append(units, order.Uint16(rest))
	}
	return []byte(string(utf16.Decode(units)))
}

// checkText refuses another encoding, in which a path would be misread.
func checkText(data []byte) error {
	for i, line := range bytes.Split(data, []byte("\n")) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return fmt.Errorf("line %d: not UTF-8 text: save the file as UTF-8", i+1)
		}
	}
	return nil
}
