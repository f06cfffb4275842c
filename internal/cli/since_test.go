package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestSinceTakesSpansDaysAndTimes(t *testing.T) {
	now := time.Date(2026, 12, 1, 10, 30, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"24h": "2026-11-30T09:30", "90m": "2026-12-01T08:00", "7d": "2026-11-24T09:30", "1w": "2026-11-24T09:30", "today": "2026-11-30T23:00", "Yesterday": "2026-11-29T23:00",
		"2026-11-02": "2026-11-01T23:00", "2026-11-02 08:15": "2026-11-02T07:15", "2026-11-02T08:15:00.5-02:00": "2026-11-02T10:15",
	} {
		at, ok := parseSince(text, now)
		assert.True(t, ok, text)
		assert.Equal(t, want, at.UTC().Format("2006-01-02T15:04"), text)
	}
	var since sinceFlag
	for _, text := range []string{"", "24", "0", "65535w", "-3h", "-1d", "d", "99999999d", "tomorrow", "2026-13-01", "2026-02-30"} {
		assert.ErrorContains(t, since.Set(text), "want a span", text)
	}
	assert.ErrorContains(t, since.Set("2999-01-01"), "future")
}
