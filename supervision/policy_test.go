package supervision_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/supervision"
)

func TestPolicyBacksOffUntilItsBudgetIsSpent(t *testing.T) {
	policy := supervision.Policy{Budget: 100, Window: time.Minute, Backoff: time.Second, MaxBackoff: 5 * time.Second}
	first := []time.Duration{0, time.Second, 2 * time.Second, 4 * time.Second, 5 * time.Second}
	var failures supervision.Failures
	for i := range policy.Budget + 1 {
		delay, ok := policy.Fail(&failures, time.Time{})
		assert.Equal(t, first[min(i, len(first)-1)], delay, "failure %d", i+1)
		assert.Equal(t, i < policy.Budget, ok, "failure %d", i+1)
	}
}

func TestPolicyForgetsFailuresOutsideItsWindow(t *testing.T) {
	policy := supervision.Policy{Budget: 2, Window: time.Minute, Backoff: time.Second, MaxBackoff: time.Hour}
	var failures supervision.Failures
	for _, c := range []struct {
		at, delay time.Duration
		ok        bool
	}{
		{0, 0, true},
		{30 * time.Second, time.Second, true},
		{time.Minute, time.Second, true},
		{89 * time.Second, 2 * time.Second, false},
		{time.Hour, 0, true},
	} {
		delay, ok := policy.Fail(&failures, time.Time{}.Add(c.at))
		assert.Equal(t, c.delay, delay, c.at)
		assert.Equal(t, c.ok, ok, c.at)
	}
}
