package claude

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/internal/agent"
	"github.com/acpmux-actors/acpmux-actors/messages"
)

func limitsMet(r *rig) (met []*messages.Limit) {
	for _, ended := range all[agent.TurnEnded](r) {
		if ended.Err != nil {
			met = append(met, ended.Limit)
		}
	}
	return met
}

func TestRecordedUsageLimits(t *testing.T) {
	p := replay(t, "limit-rejected")[0]
	first := &messages.Limit{Window: "five_hour", ResetsAt: 1798212830000}
	assert.Equal(t, []*messages.Limit{first, first, {Window: "seven_day", ResetsAt: 1798409231000}}, limitsMet(p.rig)[:3])
	assert.Equal(t, agent.Windows{
		{Window: "five_hour", Utilization: new(1.0), ResetsAt: 1798212830000, Rejected: true},
		{Window: "seven_day", Utilization: new(0.2), ResetsAt: 1798468430000},
	}, all[agent.Windows](p.rig)[1])
}

func TestAKeysRateLimitIsNoUsageLimit(t *testing.T) {
	p := replay(t, "limit-api-key")[0]
	assert.Equal(t, make([]*messages.Limit, 4), limitsMet(p.rig))
	assert.Empty(t, all[agent.Windows](p.rig))
}

func TestAnOldClaudeCodeOnlyWordsItsLimit(t *testing.T) {
	r := inTurn(t)
	r.read(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":7,"rateLimitType":"five_hour"}}`,
		`{"type":"result","is_error":true,"api_error_status":429,"result":"You've hit your session limit · resets 5pm"}`)
	assert.Equal(t, agent.Windows{{Window: "five_hour", ResetsAt: 7000, Rejected: true}}, one[agent.Windows](r))
	assert.Equal(t, []*messages.Limit{{Window: "five_hour", ResetsAt: 7000}}, limitsMet(r))
}

func TestASpentWindowRejectsNothingWhileOverageIsPaidFor(t *testing.T) {
	r := inTurn(t)
	r.read(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","rateLimitType":"five_hour","isUsingOverage":true}}`)
	assert.False(t, one[agent.Windows](r)[0].Rejected)
}

func TestARejectionAlsoTellsOfAnotherWindowThatIsFull(t *testing.T) {
	r := inTurn(t)
	r.read(`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","rateLimitType":"five_hour",` +
		`"unifiedWindows":{"seven_day":{"status":"allowed_warning","utilization":1}}}}`)
	assert.True(t, one[agent.Windows](r)[1].Rejected)
}
