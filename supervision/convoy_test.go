package supervision_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/supervision"
)

// runOn is the mailer of an actor whose messages are what it does.
func runOn(lane *supervision.Lane) func(any) {
	return func(work any) { lane.Schedule(work.(func())) }
}

func feed(lane *supervision.Lane, works ...any) {
	works = append(works, nil)
	lane.Feed(runOn(lane), func() (work any) {
		work, works = works[0], works[1:]
		return work
	})
}

func TestAConvoyReachesALaneOnlyAfterAllThatHandItSomething(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var order []string // unguarded, so that the race detector sees a second goroutine
		first, last := supervision.NewLane(), supervision.NewLane()
		feed(first, func() {
			for _, name := range []string{"a", "b"} {
				lane := supervision.NewLane()
				first.Hand(lane, runOn(lane), func() {
					lane.Hand(last, runOn(last), func() { order = append(order, "from "+name) })
					order = append(order, name)
				})
			}
		}, func() { order = append(order, "next") })
		synctest.Wait()
		assert.Equal(t, []string{"a", "b", "from a", "from b", "next"}, order)
	})
}

func TestALaneThatBlocksHoldsUpItsConvoyAndItsFeedOnlyForAMoment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck, ran, began := make(chan struct{}), make(chan time.Duration, 4), time.Now()
		note := func() { ran <- time.Since(began) }
		first, slow, other := supervision.NewLane(), supervision.NewLane(), supervision.NewLane()
		feed(first, func() { <-time.After(4 * time.Millisecond) }, func() {
			first.Hand(slow, runOn(slow), func() {
				note()
				<-stuck
				slow.Hand(other, runOn(other), note)
				<-stuck
			})
			first.Hand(other, runOn(other), note)
		}, note)
		assert.Equal(t, []time.Duration{4 * time.Millisecond, 14 * time.Millisecond, 14 * time.Millisecond}, []time.Duration{<-ran, <-ran, <-ran})
		stuck <- struct{}{}
		assert.Equal(t, 14*time.Millisecond, <-ran, "what it hands on later does not wait for it")
		close(stuck)
	})
}

func TestAFeedKeepsItsOrderThoughItsGoroutineIsHeldUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		waits, heard := []any{time.Second, time.Duration(0), nil}, make(chan any, 2)
		supervision.NewLane().Feed(func(wait any) {
			<-time.After(wait.(time.Duration))
			heard <- wait
		}, func() (wait any) {
			wait, waits = waits[0], waits[1:]
			return wait
		})
		assert.Equal(t, []any{time.Second, time.Duration(0)}, []any{<-heard, <-heard})
	})
}
