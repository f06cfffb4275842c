package environ

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAnotherLoginIsAnotherAccount(t *testing.T) {
	daemon := []string{"PATH=/bin", "ANTHROPIC_API_KEY=first"}
	second := []string{"ANTHROPIC_API_KEY=second"}
	for _, same := range []Own{{}, {Added: []string{"DEBUG=1"}}, {Maker: []string{"PATH=/usr/bin", "ANTHROPIC_API_KEY=first"}}} {
		assert.Equal(t, "claude", same.Account("claude", daemon))
	}
	other := Own{Added: second}.Account("claude", daemon)
	assert.Regexp(t, `^claude#[0-9a-f]{6}$`, other)
	assert.Equal(t, other, Own{Maker: second}.Account("claude", daemon))
	assert.NotEqual(t, other, Own{Added: []string{"ANTHROPIC_API_KEY=third"}}.Account("claude", daemon))
}
