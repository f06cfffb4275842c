package wire

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/acpmux-actors/acpmux-actors/messages"
)

func TestAnOlderHostIsSentNoOptionThatItWouldIgnore(t *testing.T) {
	for option, request := range map[string]messages.Request{
		"":         &messages.Kill{Purge: true},
		"tree":     &messages.Kill{Tree: true},
		"worktree": &messages.NewChat{Options: messages.ChatOptions{Worktree: true}},
		"lead":     &messages.NewChat{Options: messages.ChatOptions{Lead: true}},
		"likeLead": &messages.NewChat{Options: messages.ChatOptions{LikeLead: true}},
		"base":     &messages.Fork{Options: messages.ForkOptions{Base: "main"}},
	} {
		assert.Equal(t, []string{option, option, ""}, []string{Beyond(0, request), Beyond(1, request), Beyond(Level, request)})
	}
	budgeted := &messages.NewChat{Options: messages.ChatOptions{BudgetUSD: 1}}
	assert.Equal(t, []string{"budgetUsd", ""}, []string{Beyond(0, budgeted), Beyond(1, budgeted)})
}
