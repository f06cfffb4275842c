package supervision

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestSleepIsNotCounted(t *testing.T) {
	for name, c := range map[string]struct{ wait, asleepAt, sleep, awakeFor time.Duration }{
		"no sleep":               {wait: 32 * time.Second, awakeFor: 32 * time.Second},
		"a busy machine":         {32 * time.Second, time.Second, 100 * time.Millisecond, 32 * time.Second},
		"in the first step":      {32 * time.Second, time.Second, time.Minute, 36 * time.Second},
		"in the last step":       {32 * time.Second, 31 * time.Second, time.Minute, 36 * time.Second},
		"a nap in a long wait":   {8 * time.Hour, time.Second, 2 * time.Second, 8*time.Hour + 2*time.Second},
		"a wait of a short step": {time.Millisecond, 0, time.Minute, 2 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start, rang := time.Now(), make(chan time.Duration)
				now := func() time.Time { // the bubble's own time is the time awake
					if time.Since(start) > c.asleepAt {
						return time.Now().Add(c.sleep)
					}
					return time.Now()
				}
				afterAwake(c.wait, now, func() { rang <- time.Since(start) })
				assert.Equal(t, c.awakeFor, <-rang)
			})
		})
	}
}
