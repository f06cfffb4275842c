package agents

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func countsATurnsOwnTokens(t *testing.T, s scene) {
	before := s.rig.Model.Bill()
	spend := s.chat.Send("SAY counted").Result().Outcome.Spend
	require.NotNil(t, spend)
	after := s.rig.Model.Bill()
	assert.Equal(t, after.InputTokens-before.InputTokens, *spend.InputTokens)
	assert.Equal(t, after.OutputTokens-before.OutputTokens, *spend.OutputTokens)
	assert.Equal(t, s.id == claude.id, spend.CostUSD != nil, "only Claude Code prices the scripted model")
}
