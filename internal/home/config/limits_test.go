package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLimitsAreWholeNumbersAndMetricsAreOptIn(t *testing.T) {
	defaults := load(t, withFile(t, `{}`))
	assert.Greater(t, defaults.MaxAgents, 2000)
	assert.Greater(t, defaults.MaxConnections, defaults.MaxAgents)
	assert.False(t, defaults.Metrics)

	set := load(t, withFile(t, `{"maxAgents": 3.0, "maxConnections": 1e2, "metrics": true}`))
	assert.Equal(t, []any{3, 100, true}, []any{set.MaxAgents, set.MaxConnections, set.Metrics})

	for _, key := range []string{"maxAgents", "maxConnections", "metrics"} {
		for _, value := range []string{"0", "-1", "1.5", "1e999", `"7"`} {
			_, _, err := withFile(t, `{"`+key+`": `+value+`}`).Load()
			assert.ErrorContains(t, err, key+": must be")
		}
	}
}
