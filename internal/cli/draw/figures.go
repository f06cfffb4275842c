package draw

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/term"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

// Lapse is a length of time at a glance.
func Lapse(d time.Duration) string {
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

// Count is a number with its noun.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Compact is a number at a glance.
func Compact(n int64) string {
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

// State colours the status of a chat, a turn, a workflow or an MCP server.
func State[S ~string](status S) term.Span {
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

// Amount is compact for a person, and exact for a program.
func Amount(n int64, exact bool) string {
	if exact {
		return strconv.FormatInt(n, 10)
	}
	return Compact(n)
}

// Ago is the age of a moment in Unix milliseconds.
func Ago(ms int64) string { return Lapse(time.Since(time.UnixMilli(ms))) + " ago" }

// Outdated is like [Missing] for hosts that cannot answer.
func Outdated(what string, hosts []string) string {
	if len(hosts) == 0 {
		return ""
	}
	return "on an older release, so their " + what + " are missing: " + strings.Join(hosts, ", ")
}

// Missing says which hosts of the fleet a list lacks, or is empty.
func Missing(what string, unreachable []string) string {
	if len(unreachable) == 0 {
		return ""
	}
	return "unreachable, so their " + what + " are missing: " + strings.Join(unreachable, ", ")
}
