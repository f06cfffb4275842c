package supervision_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/supervision"
)

func TestAPendingRequestIsTakenOnce(t *testing.T) {
	var pending supervision.Pending[string]
	_, ok := pending.Take(0)
	assert.False(t, ok)

	id := pending.Add("a")
	assert.NotZero(t, id)
	for _, find := range []func(uint64) (string, bool){pending.Get, pending.Take} {
		request, ok := find(id)
		assert.True(t, ok)
		assert.Equal(t, "a", request)
	}
	assert.NotEqual(t, id, pending.Add("b"), "a late answer must not find a later request")
	_, ok = pending.Take(id)
	assert.False(t, ok)
	assert.Equal(t, 1, pending.Len())
}

func TestAllGoesInOrderAndSkipsWhatIsTakenMeanwhile(t *testing.T) {
	var pending supervision.Pending[int]
	for i := range 20 {
		pending.Add(i)
	}
	var seen []int
	for id, request := range pending.All() {
		if seen = append(seen, request); request == 10 {
			break
		}
		pending.Take(id + 1)
	}
	assert.Equal(t, []int{0, 2, 4, 6, 8, 10}, seen)
}
