package supervision

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestATimeOfTheWallClockComesOnTime(t *testing.T) {
	for name, c := range map[string]struct{ wait, jump, awakeFor time.Duration }{
		"a steady clock":       {wait: time.Minute + time.Millisecond, awakeFor: time.Minute + time.Millisecond},
		"a time that has gone": {wait: -time.Hour},
		"a nap":                {time.Minute, 20 * time.Second, 40 * time.Second},
		"a sleep past it":      {time.Hour, 8 * time.Hour, glance},
		"a clock set back":     {time.Minute, -time.Minute, 2 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start, rang := time.Now(), make(chan time.Duration)
				now := func() time.Time {
					if time.Since(start) > time.Second {
						return time.Now().Add(c.jump)
					}
					return time.Now()
				}
				atWall(start.Add(c.wait), now, func() { rang <- time.Since(start) })
				atWall(start.Add(time.Second), now, func() { t.Error("a cancelled timer rang") })()
				assert.Equal(t, c.awakeFor, <-rang)
			})
		})
	}
}
