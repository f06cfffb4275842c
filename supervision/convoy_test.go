package supervision_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/supervision"
)

func TestALaneThatBlocksHoldsUpItsConvoyOnlyForAMoment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var convoy supervision.Convoy
		stuck, ran, began := make(chan struct{}), make(chan time.Duration, 2), time.Now()
		defer close(stuck)
		note := func() { ran <- time.Since(began) }
		for _, work := range []func(){note, func() { <-stuck }, note} {
			lane := supervision.NewLane()
			convoy.Add(lane, func(any) { lane.Schedule(work) }, nil)
		}
		synctest.Wait()
		assert.Empty(t, ran, "nothing runs before the convoy goes")
		convoy.Go()
		assert.Equal(t, []time.Duration{0, 10 * time.Millisecond}, []time.Duration{<-ran, <-ran})
	})
}
