package cli

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// span is a length of time at a glance.
func span(d time.Duration) string {
	switch d = max(d, 0); {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/(24*time.Hour))
}

// when is an age for a person, and a timestamp for a program.
func (a *app) when(ms int64) string {
	if a.Out.IsTerminal() {
		return span(time.Since(time.UnixMilli(ms))) + " ago"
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

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// compact is a number at a glance.
func compact(n int64) string {
	scaled := func(unit float64, suffix string) string {
		return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(n)/unit), ".0") + suffix
	}
	switch {
	case n < 1000:
		return strconv.FormatInt(n, 10)
	case n < 999_950:
		return scaled(1e3, "k")
	}
	return scaled(1e6, "M")
}

// amount is compact for a person, and exact for a program.
func (a *app) amount(n int64) string {
	if a.Out.IsTerminal() {
		return compact(n)
	}
	return strconv.FormatInt(n, 10)
}

// state colours the status of a chat, a turn, a workflow or an MCP server.
func state[S ~string](status S) term.Span {
	style := term.Dim
	switch string(status) {
	case string(messages.StatusRunning):
		style = term.Cyan
	case string(messages.StatusReady), messages.TurnCompleted, "connected":
		style = term.Green
	case string(messages.StatusWaiting), messages.TurnCancelled, "pending":
		style = term.Yellow
	case string(messages.StatusDisconnected), messages.TurnFailed:
		style = term.Red
	}
	return style.Of(string(status))
}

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

// shellWord quotes text for a command that the person may paste.
func shellWord(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// conflictNote names those with whom a chat's changes would not merge, in few enough words for a list. It is empty if there are none.
func conflictNote(conflicts []messages.Conflict) string {
	const shown = 3
	var names []string
	for _, conflict := range conflicts[:min(len(conflicts), shown)] {
		names = append(names, opponent(conflict))
	}
	if names == nil {
		return ""
	}
	return "conflicts with " + andMore(names, len(conflicts)-len(names))
}

// conflictLines has a line for each conflict, with its files.
func conflictLines(conflicts []messages.Conflict) []string {
	var lines []string
	for _, conflict := range conflicts {
		line := "conflicts with " + opponent(conflict)
		if len(conflict.Files) > 0 {
			line += " in " + andMore(conflict.Files, conflict.More)
		}
		lines = append(lines, term.Line(line))
	}
	return lines
}

func opponent(conflict messages.Conflict) string {
	if conflict.SessionID == "" {
		return "branch " + conflict.Name
	}
	return conflict.Name
}

func andMore(names []string, more int) string {
	if more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}
