package cli

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// sinceFlag is --since: a time in the past.
type sinceFlag struct {
	text string
	// ms is in Unix milliseconds, and 0 if the flag was not given.
	ms int64
}

func (s *sinceFlag) Type() string   { return "time" }
func (s *sinceFlag) String() string { return s.text }

func (s *sinceFlag) Set(text string) error {
	now := time.Now()
	at, ok := parseSince(text, now)
	switch {
	case !ok:
		return errors.New("want a span such as 24h or 7d, today, yesterday, a date such as 2026-12-01, or a time in RFC 3339")
	case at.After(now):
		return errors.New("that is in the future")
	}
	s.text, s.ms = text, max(at.UnixMilli(), 1)
	return nil
}

func (s *sinceFlag) register(cmd *cobra.Command, help string) {
	cmd.Flags().Var(s, "since", help+": 24h, 7d, today, yesterday, 2026-12-01, or RFC 3339")
	_ = cmd.RegisterFlagCompletionFunc("since", cobra.FixedCompletions([]string{"24h", "7d", "today", "yesterday"}, cobra.ShellCompDirectiveNoFileComp))
}

// parseSince takes a day from its first moment, in the zone of now.
func parseSince(text string, now time.Time) (at time.Time, ok bool) {
	if back, named := map[string]int{"today": 0, "yesterday": 1}[strings.ToLower(text)]; named {
		return time.Date(now.Year(), now.Month(), now.Day()-back, 0, 0, 0, 0, now.Location()), true
	}
	if d, isSpan := parseSpan(text); isSpan {
		return now.Add(-d), true
	}
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", "2006-01-02T15:04", time.DateTime, "2006-01-02T15:04:05", time.RFC3339} {
		if at, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

// parseSpan takes a number with its unit, which may also be days or weeks.
func parseSpan(text string) (d time.Duration, ok bool) {
	const day, mostDays = 24 * time.Hour, 1<<16 - 1
	for unit, days := range map[string]uint64{"d": 1, "w": 7} {
		if number, has := strings.CutSuffix(text, unit); has {
			n, err := strconv.ParseUint(number, 10, 16)
			return time.Duration(n*days) * day, err == nil && n*days <= mostDays
		}
	}
	d, err := time.ParseDuration(text)
	return d, err == nil && d >= 0 && strings.Trim(text, "+-0") != ""
}
