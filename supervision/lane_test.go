package supervision_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/supervision"
)

func TestAnIdleLaneRunsOnTheReportingGoroutine(t *testing.T) {
	lane := supervision.NewLane()
	var order []string
	lane.Carry(func(any) {
		lane.Schedule(func() {
			lane.Schedule(func() { order = append(order, "second") })
			order = append(order, "first")
		})
	})(nil)
	assert.Equal(t, []string{"first", "second"}, order)
}

func TestALaneRunsEverythingAndOneAtATime(t *testing.T) {
	const actors, rounds = 4, 2000
	lane := supervision.NewLane()
	ran := 0 // unguarded, so that the race detector sees any two runs at once
	var all sync.WaitGroup
	for i := range actors {
		all.Go(func() {
			done := make(chan struct{}, 1)
			send := func(any) { lane.Schedule(func() { ran++; done <- struct{}{} }) }
			if i%2 == 0 {
				send = lane.Carry(send)
			}
			for range rounds {
				send(nil)
				<-done
			}
		})
	}
	all.Wait()
	assert.Equal(t, actors*rounds, ran)
}
