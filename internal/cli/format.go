package cli

import (
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
)

// when is an age for a person, and a timestamp for a program.
func (a *app) when(ms int64) string {
	if a.Out.IsTerminal() {
		return draw.Ago(ms)
	}
	return time.UnixMilli(ms).UTC().Format(time.RFC3339)
}

// path shortens the home folder to ~ for a person.
func (a *app) path(full string) string {
	rest, ok := strings.CutPrefix(full, a.getenv("HOME"))
	if ok && rest != full && a.Out.IsTerminal() && (rest == "" || rest[0] == '/') {
		return "~" + rest
	}
	return full
}

func (a *app) amount(n int64) string { return draw.Amount(n, !a.Out.IsTerminal()) }

// fields turns pairs of label and value into rows, without the empty values.
func fields(pairs ...string) [][]term.Span {
	var rows [][]term.Span
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			rows = append(rows, []term.Span{term.Dim.Of(pairs[i]), term.Plain.Of(pairs[i+1])})
		}
	}
	return rows
}
