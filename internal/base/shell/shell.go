// Package shell quotes text for a POSIX command that a person may paste.
package shell

import (
	"fmt"
	"strings"

	"github.com/acpmux-actors/acpmux-actors/internal/base/visible"
)

// plain needs no quotes.
const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/"

// Word makes one word of any text.
func Word(text string) string {
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Folder is [Word] for a folder's path. One that a terminal could not show on a line is spelled in octal.
func Folder(path string) string {
	if visible.Text(strings.ToValidUTF8(path, "")) == path && !strings.ContainsAny(path, "\t\n") {
		return Word(path)
	}
	var spelled []byte
	for _, b := range []byte(path) {
		if strings.IndexByte(plain, b) >= 0 {
			spelled = append(spelled, b)
		} else {
			spelled = fmt.Appendf(spelled, `\%03o`, b)
		}
	}
	return `"$(printf '` + string(spelled) + `/')"` // without the slash, a newline at the end would be dropped
}
