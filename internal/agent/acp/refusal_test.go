package acp

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestAUsageLimitIsToldFromARateLimit(t *testing.T) {
	for text, want := range map[string]struct {
		limit  bool
		status any
	}{
		"You've hit your usage limit. Try again at 5pm.": {limit: true},
		"429 usage_limit_reached":                        {limit: true},
		"You have exhausted your daily quota":            {limit: true},
		"You have reached your rate limit":               {status: 429},
		"last status: 429 Too Many Requests":             {status: 429},
		"Overloaded":                                     {status: 529},
		"Invalid API key":                                {},
		"TypeError\n  at overloaded (cli.js:429:17)":     {},
	} {
		r, prompt := prompted(t)
		r.failWith(prompt, messages.CodeInternal, text)
		ended := only[agent.TurnEnded](r)
		assert.Equal(t, want.limit, ended.Limit != nil, text)
		assert.Equal(t, want.status, ended.Err.Data["apiStatus"], text)
	}
}
