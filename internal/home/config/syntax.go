package config

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// parse reads JSON as people and their editors save it. A file with no value reads as null.
func parse(data []byte) (hujson.Value, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return hujson.Value{}, err
	}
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

// checkText refuses another encoding, in which a path would be misread.
func checkText(data []byte) error {
	for i, line := range bytes.Split(data, []byte("\n")) {
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return fmt.Errorf("line %d: not UTF-8 text: save the file as UTF-8", i+1)
		}
	}
	return nil
}
