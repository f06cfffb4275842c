package draw_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/cli/draw"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestHaltSaysWhyAndUntilWhen(t *testing.T) {
	now := time.Date(2026, 3, 2, 12, 0, 0, 0, time.FixedZone("", 3600))
	in := func(window string, d time.Duration) *messages.Limit {
		return &messages.Limit{Window: window, ResetsAt: now.Add(d).UnixMilli()}
	}
	for want, chat := range map[string]*messages.Summary{
		"":                                       {},
		"waits out the 5-hour limit until 17:00": {WaitsFor: messages.WaitsForLimit, Limit: in(messages.WindowFiveHour, 5*time.Hour)},
		"waits out the usage limit":              {WaitsFor: messages.WaitsForLimit, Limit: &messages.Limit{}},
		"waits to try again at 12:00:40":         {WaitsFor: messages.WaitsForBackoff, RetryAt: now.UnixMilli() + 40_000},
		"waits for its place in line":            {WaitsFor: messages.WaitsForOthers},
		"waits, to spare the reserve of the weekly limit until Wed 4 Mar 12:00": {
			WaitsFor: messages.WaitsForReserve, Limit: in(messages.WindowSevenDay, 48*time.Hour),
		},
		"cut off by the seven day opus limit until 13:00":   {CutOff: messages.CutOffByLimit, Limit: in("seven_day\nopus", time.Hour)},
		"cut off by the 5-hour limit, which has been reset": {CutOff: messages.CutOffByLimit, Limit: in(messages.WindowFiveHour, -time.Hour)},
		"cut off by a limit":                                {CutOff: messages.CutOffByLimit, Limit: &messages.Limit{}},
		"cut off by a crash":                                {CutOff: messages.CutOffByCrash},
	} {
		assert.Equal(t, want, draw.Halt(chat, now))
	}
}
